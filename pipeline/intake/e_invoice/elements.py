"""Typed values out of XML elements. Paths have no namespaces. A value that is not of its type refuses the file."""

import re
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from xml.etree.ElementTree import Element

from pagemill.pipeline.types.errors import UnreadableError

QUOTED_LENGTH = 40
_NUMBER = re.compile(r"[+-]?(?:\d{1,15}(?:\.\d{0,40})?|\.\d{1,40})", re.ASCII)
_DATE = re.compile(r"(?P<day>\d{4}-\d\d-\d\d)(?:[TZ+-].*)?|(?P<digits>\d{8})(?:\d{4}|\d{6})?", re.ASCII)


class Node:
    """An element of an invoice in `currency`. One that is missing is empty."""

    def __init__(self, element: Element, currency: str = "") -> None:
        self.element = element
        self.currency = currency

    def all(self, *paths: str) -> list["Node"]:
        return [Node(element, self.currency) for path in paths for element in self.element.findall(path)]

    def first(self, *paths: str) -> "Node":
        return next(iter(self.all(*paths)), Node(Element(""), self.currency))

    def attribute(self, name: str) -> str:
        return _plain(self.element.get(name))

    def texts(self, *paths: str) -> list[str]:
        """The distinct texts, each with its line breaks made spaces."""
        return distinct(_plain(node.element.text) for node in self.all(*paths))

    def text(self, *paths: str) -> str:
        return next(iter(self.texts(*paths)), "")

    def paragraphs(self, *paths: str) -> list[str]:
        lines = (line for node in self.all(*paths) for line in (node.element.text or "").splitlines())
        return list(filter(None, map(_plain, lines)))

    def is_true(self, *paths: str) -> bool:
        return self.text(*paths).lower() in ("true", "1")

    def number(self, *paths: str) -> Decimal | None:
        return _number(self.first(*paths).element)

    def amount_in(self, currency: str, path: str) -> Decimal | None:
        """The first amount at the path that names this currency."""
        stated = [node for node in self.all(path) if node.attribute("currencyID").upper() == currency]
        return _number(stated[0].element) if stated and currency else None

    def has_own_currency(self, path: str = ".") -> bool:
        return not self.currency or self.first(path).attribute("currencyID").upper() in ("", self.currency)

    def amount(self, path: str) -> Decimal | None:
        """In the invoice's currency. It may be repeated in another."""
        stated = self.all(path)
        for node in stated:
            if node.has_own_currency():
                return _number(node.element)
        if stated:
            raise _invalid(f"currency of {path}", stated[0].attribute("currencyID"), f"its own, {self.currency}")
        return None

    def days_or_texts(self, *paths: str) -> list[date | str]:
        """For dates that are only shown: one that is no date stays as it is written."""
        return [_day(text) or text for text in self.texts(*paths)]

    def days(self, *paths: str) -> list[date]:
        days = []
        for day in self.days_or_texts(*paths):
            if isinstance(day, str):
                raise _invalid(paths[0].removesuffix("/*"), day, "a date")
            days.append(day)
        return days

    def day(self, *paths: str) -> date | None:
        return next(iter(self.days(*paths)), None)


def distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, texts)))


def currency_code(text: str) -> str:
    if text and not re.fullmatch("[A-Za-z]{3}", text):
        raise _invalid("currency", text, "a code of three letters")
    return text.upper()


def _plain(text: str | None) -> str:
    return " ".join((text or "").split())


def _number(element: Element) -> Decimal | None:
    text = _plain(element.text)
    if text and not _NUMBER.fullmatch(text):
        raise _invalid(element.tag, text, "a number")
    return Decimal(text) if text else None


def _day(text: str) -> date | None:
    match = _DATE.fullmatch(text)
    try:
        return date.fromisoformat(match["day"] or match["digits"]) if match else None
    except ValueError:
        return None


def _invalid(name: str, text: str, wanted: str) -> UnreadableError:
    return UnreadableError("damaged_file", f"The e-invoice's {name} is “{text[:QUOTED_LENGTH]}”, and not {wanted}.")
