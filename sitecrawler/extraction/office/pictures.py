"""Reads the pictures of text in an office file."""

import io
import warnings

from anydoc import Asset
from PIL import Image

from sitecrawler.extraction.ocr.print_signs import on_white, shows_text
from sitecrawler.extraction.ocr.scans import Scans
from sitecrawler.extraction.office.package import Package

_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF")  # Pillow would hand some others to another program
_MOST_PIXELS = 50_000_000


class Pictures:
    def __init__(self, assets: list[Asset], package: Package | None, scans: Scans) -> None:
        self._assets = {asset.id: asset for asset in assets}
        self._package = package
        self._scans = scans
        self._seen: set[int] = set()  # the ids of assets
        self._hashes: set[int] = set()  # of their bytes, since the old formats give each copy its own id

    def text(self, asset_id: int) -> str:
        """Empty for a picture that shows no text, and for one that has been asked for before."""
        if asset_id in self._seen or asset_id not in self._assets:
            return ""
        self._seen.add(asset_id)
        data = self._bytes(self._assets[asset_id])
        if hash(data) in self._hashes:
            return ""
        self._hashes.add(hash(data))
        picture = self._open(data)
        if picture is None or not shows_text(picture):
            return ""
        return self._scans.read_picture(picture, len(self._seen) - 1)

    def _bytes(self, asset: Asset) -> bytes:
        if self._package and not asset.data:
            return self._package.media(asset.origin_part)
        return asset.data

    @staticmethod
    def _open(data: bytes) -> Image.Image | None:
        """None for a drawing, and for a picture that is broken or too large to decode safely."""
        try:
            with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=_FORMATS) as picture:
                if picture.width * picture.height > _MOST_PIXELS:
                    return None
                picture.draft("L", picture.size)
                return on_white(picture)
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            return None
