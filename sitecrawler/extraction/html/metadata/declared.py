"""What a page declares in its JSON-LD and does not say in its text: a product's price and stock, a FAQ's answers."""

import re
from collections.abc import Iterator, Mapping

from turbohtml import Element, Text

from sitecrawler.extraction.html.metadata.linked_data import LinkedData, Thing, text_of, things_in
from sitecrawler.extraction.html.normalise.stock import SOLD_OUT
from sitecrawler.extraction.html.tree.parsing import parse

_AVAILABILITY = {
    "instock": "in stock",
    "limitedavailability": "in stock, few left",
    "instoreonly": "in shops only",
    "outofstock": "out of stock",
    "soldout": "sold out",
    "discontinued": "discontinued",
    "preorder": "pre-order",
    "presale": "pre-order",
    "backorder": "on back order",
}
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_FIGURE = re.compile(r"\d[\d.,' \xa0\u202f]*")
_WORD = re.compile(r"\w+")
_PRESENT = 0.8  # the share of an answer's words that the page must have, since the data often words it a little apart
_QUESTION_TAGS = ("h2", "h3", "h4", "h5", "h6", "dt", "summary", "button", "p")


class Declared:
    def __init__(self, linked: LinkedData) -> None:
        self._offers = _offers(linked)
        questions = (question for page in linked.of_type("FAQPage") for question in things_in(page.get("mainEntity")))
        self._answers = {text_of(question.get("name")): _answer_to(question) for question in questions}

    @property
    def is_product(self) -> bool:
        return bool(self._offers)

    @property
    def is_in_stock(self) -> bool:
        return self._availability == "in stock"

    def answers(self, question: str) -> bool:
        return any(answer and _words(asked) == _words(question) for asked, answer in self._answers.items())

    def add_to(self, body: Element) -> None:
        """Writes into the chosen content what it lacks."""
        if not (self._offers or self._answers):
            return
        text = " ".join(body.stripped_strings)
        if facts := [Element("p", children=[Text(line)]) for line in self._missing_facts(text)]:
            if title := body.select_one("h1"):
                title.insert_after(*facts)
            else:
                body.extend(facts)
        shown = set(_words(text))
        for question, answer in self._answers.items():
            words = _words(answer)
            if question and sum(word in shown for word in words) < _PRESENT * len(words):
                _add_answer(body, question, answer)

    @property
    def _availability(self) -> str | None:
        """None unless all of the offers agree, as those of a product's sizes may not."""
        states = {text_of(offer.get("availability")).rpartition("/")[2].lower() for offer in self._offers}
        return _AVAILABILITY.get(states.pop()) if len(states) == 1 else None

    def _missing_facts(self, text: str) -> Iterator[str]:
        prices = sorted({price for offer in self._offers for price in _prices(offer)}, key=float)
        currencies = {text_of(offer.get("priceCurrency")) for offer in self._offers} - {""}
        if prices and len(currencies) <= 1 and not any(_has_figure(text, price) for price in prices):
            amount = prices[0] if float(prices[0]) == float(prices[-1]) else f"{prices[0]} to {prices[-1]}"
            yield f"Price: {amount} {''.join(currencies)}".rstrip()
        state = self._availability
        is_said_otherwise = state in ("out of stock", "sold out") and SOLD_OUT.search(text)
        if state and state not in text.lower() and not is_said_otherwise:
            yield f"Availability: {state}"


def _offers(linked: LinkedData) -> list[Thing]:
    """Those of the page's own product. With several products, it is a listing, and no offer is the page's."""
    products = [product for product in linked.of_type("Product") if product.get("offers") or product.get("hasVariant")]
    if len({text_of(product.get("name")) for product in products}) != 1:
        return []
    variants = [products[0], *things_in(products[0].get("hasVariant"))]
    return [offer for variant in variants for offer in things_in(variant.get("offers"))]


def _prices(offer: Mapping[str, object]) -> Iterator[str]:
    """A price of 0 is what shops declare for "on request"."""
    for name in ("price", "lowPrice", "highPrice"):
        price = text_of(offer.get(name))
        if _NUMBER.fullmatch(price) and float(price):
            yield price


def _has_figure(text: str, price: str) -> bool:
    """However the page writes it: 1299.5 is also 1.299,50."""
    whole, _, cents = price.partition(".")
    forms = {whole + cents.rstrip("0"), whole + cents.ljust(2, "0")[:2]}
    for figure in _FIGURE.findall(text):
        # A space may be within one figure, or between two.
        if not forms.isdisjoint(re.sub(r"\D", "", part) for part in (figure, *figure.split())):
            return True
    return False


def _answer_to(question: Thing) -> str:
    markup = " ".join(text_of(answer.get("text")) for answer in things_in(question.get("acceptedAnswer")))
    if "<" not in markup:
        return " ".join(markup.split())
    return " ".join(parse(markup, "text/html").to_text().split())


def _add_answer(body: Element, question: str, answer: str) -> None:
    paragraph, asked = Element("p", children=[Text(answer)]), _words(question)
    for element in body.iter_elements(_QUESTION_TAGS):
        if _words(element.text) == asked:
            element.insert_after(paragraph)
            return
    body.extend([Element("h3", children=[Text(question)]), paragraph])


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())
