"""From the options, and what is installed, to how scans are read."""

from sitecrawler.config.options import Options
from sitecrawler.config.tesseract import HOW_TO_INSTALL, installed_languages
from sitecrawler.errors import OptionError
from sitecrawler.extraction.document import Ocr


def ocr_for(options: Options, site_language: str | None = None) -> Ocr | None:
    if options.ocr == "never" or not set(installed_languages()) - {"osd"}:
        return None
    return Ocr(installed_languages(), options.ocr_languages, site_language)


def check_ocr(options: Options) -> None:
    """A language that the user names must be there, since any other would give a wrong text."""
    for name in options.ocr_languages if options.ocr == "auto" else ():
        if name not in installed_languages():
            has = f"Tesseract has {', '.join(installed_languages())}" if installed_languages() else HOW_TO_INSTALL
            raise OptionError(f"Bad ocr_languages {name!r}: {has}. A language is a package such as tesseract-ocr-deu.")
