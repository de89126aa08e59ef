"""Finds the Tesseract program, and the languages that it has."""

import shutil
import subprocess
from functools import cache

HOW_TO_INSTALL = "install Tesseract (apt install tesseract-ocr, or brew install tesseract)"


@cache
def installed_languages() -> tuple[str, ...]:
    """Such as `eng`, and `osd` for the model that finds which way up a page is. Empty if there is no Tesseract."""
    if not (program := shutil.which("tesseract")):
        return ()
    listing = subprocess.run([program, "--list-langs"], capture_output=True, text=True, check=False).stdout
    return tuple(sorted(listing.splitlines()[1:]))
