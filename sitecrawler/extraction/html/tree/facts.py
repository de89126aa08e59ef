"""Short texts that a reader comes for, and that mark the box around them as more than boilerplate."""

import re

CONTACT = re.compile(r"[@+(0-9](?:(?<=\w@)\w|(?:[ ().-]{0,2}\d){8})")  # an e-mail address or a telephone number
LEGAL = re.compile(r"©|\(c\) *\d|copyright|rights reserved", re.IGNORECASE)
_CURRENCY = r"(?:[$€£¥₹₽₩₺円元]|\b(?:USD|EUR|GBP|CHF|CAD|AUD|INR|JPY|SEK|NOK|DKK|PLN|kr|zł|Kč)\b)"
PRICE = re.compile(rf"{_CURRENCY}\s?\d|\d\s?{_CURRENCY}")
AMOUNT = re.compile(rf"{PRICE.pattern}|\d[.,]\d\d(?![\d.])")  # a price, with or without its currency
