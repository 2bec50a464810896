"""The one parser of figures, and that contracts, invoices and typed values agree through it."""

from decimal import Decimal
from random import Random

import pytest

from pagemill.pipeline.doctypes.invoice.figures import number_of
from pagemill.pipeline.text.amounts import amounts_in
from pagemill.pipeline.text.figures import parse_figure
from pagemill.pipeline.text.lexicon import lexicon_for
from pagemill.pipeline.text.prose import Prose
from pagemill.pipeline.text.typed import typed_value

MARKS = [(",", "."), (".", ","), (" ", ","), ("'", "."), ("", "."), ("", ",")]  # for groups, and for decimals


def spelling(value, group_mark, decimal_mark):
    return f"{value:,f}".translate(str.maketrans({",": group_mark, ".": decimal_mark}))


def random_value(random, decimals):
    return Decimal(random.randrange(10 ** random.randint(1, 12))).scaleb(-decimals)


@pytest.mark.parametrize("strict", [True, False])
@pytest.mark.parametrize(("group_mark", "decimal_mark"), MARKS)
def test_any_figure_reads_back_given_its_decimal_mark_and_without_it_unless_ambiguous(group_mark, decimal_mark, strict):
    random = Random(group_mark + decimal_mark)
    most_decimals = 2 if strict and group_mark == "'" else 4  # running text takes 1'250.000 for millions
    for _ in range(300):
        value = random_value(random, decimals=random.randint(0, most_decimals))
        text = spelling(value, group_mark, decimal_mark)
        figure = parse_figure(text, strict=strict)

        assert str(figure.value(decimal_mark)) == f"{value:f}", text
        assert figure.is_ambiguous or figure.value() == value, text


@pytest.mark.parametrize(("group_mark", "decimal_mark"), MARKS)
def test_a_sum_with_cents_is_the_same_in_a_contract_on_an_invoice_and_typed(group_mark, decimal_mark):
    random = Random(group_mark + decimal_mark)
    for _ in range(100):
        value = random_value(random, decimals=2)
        text = spelling(value, group_mark, decimal_mark)
        wanted = {"amount": f"{value:f}", "currency": "EUR"}

        assert amounts_in(Prose(f"EUR {text}", lexicon_for(("en",))))[0].readings == (wanted,), text
        assert typed_value(text, "money", "EUR") == wanted, text
        assert number_of(text, None) == value, text


def test_any_jumble_of_digits_and_marks_is_refused_or_keeps_its_digits():
    random = Random(1)
    for _ in range(3000):
        text = "".join(random.choices(["1", "20", "345", "678", ".", ",", "'", " "], k=random.randint(0, 7)))
        figure = parse_figure(text, strict=random.random() < 0.5)

        assert figure is None or f"{figure.value():f}".replace(".", "") == "".join(filter(str.isdigit, text)), text


@pytest.mark.parametrize(("text", "wanted"), [("1,23,456.50", "123456.50"), ("1.234,567.80", "1234567.80")])
def test_uneven_groups_and_mixed_marks_are_read_only_when_not_strict(text, wanted):
    assert parse_figure(text) is None
    assert parse_figure(text, strict=False).value() == Decimal(wanted)


@pytest.mark.parametrize("text", ["1,200", "1,234.567", "1 234,567"])
def test_a_typed_sum_that_may_have_three_decimals_is_not_taken_for_thousands(text):
    with pytest.raises(ValueError, match="write it like"):
        typed_value(text, "money", "EUR")
