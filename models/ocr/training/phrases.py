"""What training lines say: real prose, and the numbers and codes that no context can help to read."""

import re
import string
from collections.abc import Callable
from pathlib import Path
from random import Random

from pagemill.models.ocr.alphabet import ALPHABET, fold

LANGUAGE_SHARES = {"english": 46, "german": 20, "french": 17, "spanish": 17}

# 9 is any digit, A any capital and a any small letter.
SHAPES = [
    *["9", "99", "9.", "99.", "9.9", "9.99", "99.9", "9.9.9", "(a)", "(9)", "a)", "a.", "A.", "(A)", "-9-", "A-9"],
    *["(i)", "(ii)", "(iii)", "(iv)", "(vi)", "(viii)", "II.", "III", "IV.", "XI", "•", "-", "—", "*", "**", "[***]"],
    *["99/99/9999", "9/99/99", "99.99.9999", "9999-99-99", "99-99-99", "99:99", "9/9", "9999", "99999", "99999999"],
    *["(999) 999-9999", "999-9999", "+99 9 99 99 99", "AA99 9999 9999 9999", "AA999999999", "AAA-9999-999", "#9999"],
    *["A9A 9A9", "AA-99999", "9AA99A", "AAA", "A.A.", "A&A", "aaaa@aaaaa.com", "www.aaaaaa.de", "aaa_aaa9", "/s/"],
    *["99%", "9,9 %", "99.99%", "§ 99", "§§9", "N° 999", "nº 99", "9ª", "Nr. 9999", "99 m²", "9 × 99", "9½", "©9999"],
    *[
        "1er",
        "1st",
        "2nd",
        "3rd",
        "9th",
        "99th",
        "9ème",
        "9e",
        "1ère",
        "- 9 -",
        "-99-",
        "199",
        "1999",
        "19",
        "9°",
        "1.",
    ],
    *["999/999-9999", "999-999-9999", "9/9/99", "99/99", "9.999", ".999", "0.99", "99-999", "9:99", "AA#", "A/A"],
    *["$", "$", "$", "€", "$[***]", '"[***]"', '"Aaaaa".', '"Aaaaa",', "A-1", "A-1.", "a.", "Aaaaa;", "9.AAAAA"],
    *["9999 99", "9999 9999 99", "AA99 9999 999 99", "99 99 99", "999 99", "9 %", "99 %", "9 999", "PO999999"] * 2,
    *["N°", "N°", "n°9", "N°:", "1er", "1er", "1st", "99 x 99", "Aaa-/Aaaa", "AAA_AA", "aaaa.aaa", "AAA00099", "/A9A"],
]
# What is filled in on a form.
ENTRIES = [
    *["99/99/99", "9/99/99", "9/9/99", "99/99/1999", "99-99-99", "9-99-99", "99.99.2099", "1999", "9:99", "99:99AM"],
    *["(999) 999-9999", "999-999-9999", "999/999-9999", "999 999 9999", "999-9999", "99 99 99 99", "99999", "999"],
    *["99", "9", "9.9", "99.9", ".999", "99%", "9.9%", "$999", "$9,999", "$99,999.99", "99,999", "#999", "A-999"],
    *["99999999", "9999-99", "AA-99", "P.99", "9/99", "(9)", "99's", "9999 99", "AAA", "A.A.", "AA999AA99"],
]
TILL_SHAPES = [
    *["9", "9", "1", "1", "9x", "x", "X", "@", "@9.99", "9%", "@9%", "9.99%", "*", "*A", "#", ":", ":", ":", "-", "="],
    *[
        "9.99",
        "9.99",
        "99.99",
        "99.99",
        "999.99",
        "0.00",
        "9.90",
        "99.00",
        "9,99",
        "99,99",
        "-0.09",
        "9.999",
        "A",
        "AA",
    ],
    *[
        "99/99/2099",
        "99-99-99",
        "99.99.2099",
        "99:99",
        "99:99:99",
        "9999999999999",
        "000999999999",
        "999999",
        "99-9999",
    ],
    *["(999999-A)", "AA99999999", "AA99-99", "999A", "99AA", "9AAA", "AAA", "AAAA", "AAAAA", "A/A", "No.99,", "9/99,"],
    *["***", "**", "&", "9*9", '99"', "(A)", "#999", "[9]", "<9>", "+99-9999"],
]
AMOUNTS = ["9.99", "99,99", "999.99", "9,999", "99,999.99", "9.999,99", "999.999", "9 999,99", "9'999.99", "99,000"]
AMOUNTS += ["9,000,000", "900,000.00", "90.000,00", "0.00", "0,99", "999", "10,000", "100,000", "1,199.11"]
CURRENCIES = ["${}", "${}", "$ {}", "{} €", "{}€", "€{}", "£{}", "¥{}", "EUR {}", "{} CHF", "({})", "-{}", *["{}"] * 6]
_FILL = {"9": string.digits + "01", "A": string.ascii_uppercase, "a": string.ascii_lowercase}
_CASES: list[Callable[[str], str]] = [str, str.upper, str.capitalize]
_CASE_SHARES = [76, 15, 9]
_LONGEST_RUN = 200  # words
# Faded print teaches that a gap between digits is a lost point. Figures that do have a gap there teach otherwise.
_POINT = re.compile(r"(?<=\d)[.,:](?=\d)")
_GAP_SHARE = 0.14
_GAP_SHARE_ON_TILLS = 0.02
_FILLER = re.compile(r"_{2,}|(?:\. ?){5,}|[-=]{4,}")


def transcript(printed: str) -> str:
    """What a reader should give for `printed`: blanks to fill in and leaders are not text."""
    return fold(_FILLER.sub(" ", printed))


class Phrases:
    def __init__(self, work: Path, random: Random) -> None:
        self.random = random
        self.corpora = [(work / f"{name}.txt").read_text(encoding="utf-8").split() for name in LANGUAGE_SHARES]
        self.till_words = (work / "receipts.txt").read_text(encoding="utf-8").split()

    def till_line(self, length: int) -> str:
        """Short items in capitals, codes and prices."""
        random = self.random
        corpus = random.choice([self.till_words, self.till_words, *random.choices(self.corpora, k=2)])
        position = random.randrange(len(corpus) - _LONGEST_RUN)
        case = random.choice([str.upper, str.upper, str.upper, str.title, str.title, str.lower])
        figure_share = random.choice([0.1, 0.3, 0.7]) if length > 3 else 0.9
        words: list[str] = []
        while sum(map(len, words)) + len(words) <= length:
            position += 1
            is_figure = random.random() < figure_share
            words.append(self._in_shape(random.choice(TILL_SHAPES)) if is_figure else case(corpus[position]))
        return self._with_gaps(words, _GAP_SHARE_ON_TILLS)

    def form_line(self, length: int) -> str:
        """Labels, and the figures that are filled in after them."""
        random = self.random
        corpus = random.choices(self.corpora, list(LANGUAGE_SHARES.values()))[0]
        case = random.choice([str.upper, str.capitalize])
        words: list[str] = []
        while sum(map(len, words)) + len(words) <= length:
            if random.random() < 0.45:
                words.append(case(random.choice(corpus)) + random.choice(["", "", ":", ":", ":", " :", ".", ".:"]))
            else:
                words.append(self._in_shape(random.choice(ENTRIES)))
        return self._with_gaps(words, _GAP_SHARE)

    def line(self, length: int) -> str:
        """Whole words, a little over `length` characters in all."""
        random = self.random
        corpus = random.choices(self.corpora, list(LANGUAGE_SHARES.values()))[0]
        position = random.randrange(len(corpus) - _LONGEST_RUN)
        odd_share = random.choice([0, 0, 0, 0.05, 0.1, 0.3, 0.3, 0.8]) if length > 3 else 0.7
        shuffled = random.random() < 0.1
        case = random.choices(_CASES, _CASE_SHARES)[0]
        words: list[str] = []
        while sum(map(len, words)) + len(words) <= length:
            position = random.randrange(len(corpus) - _LONGEST_RUN) if shuffled else position + 1
            word = self._odd_word() if random.random() < odd_share else case(corpus[position])
            is_label = case is not str and random.random() < 0.08
            words.append(word + ":" if is_label else word)
        return self._with_gaps(words, _GAP_SHARE)

    def _with_gaps(self, words: list[str], share: float) -> str:
        return _POINT.sub(lambda point: " " if self.random.random() < share else point[0], " ".join(words))

    def _odd_word(self) -> str:
        random = self.random
        kind = random.random()
        if kind < 0.06:  # any characters at all
            return "".join(random.choices(ALPHABET[1:], k=random.randint(1, 4)))
        if kind < 0.11:  # a blank to fill in, or a leader
            return random.choice(["_", "_", ".", ". ", "-", "="]) * random.randint(6, 12)
        if kind < 0.2:  # a name
            return "".join(random.choices(string.ascii_lowercase, k=random.randint(3, 8))).capitalize()
        if kind < 0.7:
            return self._in_shape(random.choice(SHAPES))
        amount = self._in_shape(random.choice(AMOUNTS))
        return random.choice(CURRENCIES).format(amount)

    def _in_shape(self, shape: str) -> str:
        return "".join(self.random.choice(_FILL.get(mark, mark)) for mark in shape)
