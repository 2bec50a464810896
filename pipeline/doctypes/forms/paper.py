"""A reminder, statement, quote or order: its values as the invoice reader sees them, and what their labels say.

The keys of the languages' `paper_labels`:

- `reminder_date`, `statement_date`, `quote_date`, `order_date`, `quote_number`, `po_number`: the paper's own.
- `valid_until` and `pay_by` lead to a date, and `valid_for` stands with a period.
- `owed` plainly names all that is owed, and `sum` may. `part` is some of it, such as one age of debt.
- `opening`, `fee`, `payment` and `credit_note` say what a row of an account is.
- `credit_column`, `open_column` and `other_column` head its columns. The last holds neither invoices nor their sums.
- `addressee` heads the name of whoever the paper is sent to.
- `level` leads to a reminder's level.
"""

from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

from pydantic import JsonValue

from pagemill.models.fields.ranker import INVOICES
from pagemill.pipeline.doctypes.forms.cells import Cell
from pagemill.pipeline.doctypes.forms.cues import covered_by, wording_of
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.calibration_signs import currency_signs, party_signs
from pagemill.pipeline.doctypes.invoice.candidates import Candidates
from pagemill.pipeline.doctypes.invoice.codes import codes_on
from pagemill.pipeline.doctypes.invoice.figures import Figure
from pagemill.pipeline.doctypes.invoice.grid import looks_like_money
from pagemill.pipeline.doctypes.invoice.head_fields import party_fields
from pagemill.pipeline.doctypes.invoice.ibans import ibans_on
from pagemill.pipeline.extraction.choosing import calibrated, true_signs
from pagemill.pipeline.text.amounts import money
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.text.words import Hit
from pagemill.pipeline.types.record import Field

# A cell is running text if it has many words, or several of which most are in small letters.
LONGEST_LABEL = 7
SHORTEST_SENTENCE = 6
FEWEST_SMALL_WORDS = 4
LONGEST_LEAD = 9  # words of a sentence that say what a value in it is


class Paper:
    def __init__(self, sheet: Sheet, candidates: Candidates | None = None) -> None:
        self.sheet = sheet
        self.candidates = candidates or Candidates(sheet, INVOICES)
        self.labels = self.candidates.labels

    @cached_property
    def dates(self) -> list[Mention]:
        return self.candidates.dates

    @cached_property
    def amounts(self) -> list[Figure]:
        """Bare whole numbers count only on a paper that has no cents."""
        figures = list(filter(looks_like_money, self.candidates.amounts))
        if self.candidates.grid.has_cents:
            return list(filter(self.is_plainly_money, figures))
        return figures

    @cached_property
    def codes(self) -> list[Mention]:
        """Each in its longest form. None runs into a date, a sum or an IBAN."""
        sums = (figure.mention for figure in self.amounts if self.is_plainly_money(figure))
        taken = covered_by([*self.dates, *sums, *ibans_on(self.sheet)])
        codes = []
        for code in sorted(codes_on(self.sheet), key=lambda code: (code.first, -code.stop)):
            words = range(code.first, code.stop)
            if taken.isdisjoint(words) and any(map(str.isdigit, str(code.value))):
                codes.append(self._with_next_line(code))
                taken.update(range(code.first, codes[-1].stop))
        return codes

    def is_plainly_money(self, figure: Figure) -> bool:
        """The currency of an amount does not belong to the invoice's number or the count of days beside it."""
        if figure.has_cents or figure.currency_word is None:
            return figure.has_cents
        cell = self.sheet.cell_at(figure.currency_word)
        is_set_apart = cell.row == figure.cell.row and not any(map(str.isdigit, cell.text))
        return cell is figure.cell or is_set_apart or self.is_in_sentence(figure.mention)

    def cues(self, words: range) -> set[str]:
        """As the sheet's, but here a receipt is no invoice, and the "du" before a date is no "dû"."""
        hits = self.sheet.hits(words)
        return {hit.meaning for hit in hits if not self._misleads(hit, hits)}

    def meanings(self, words: Sequence[int]) -> set[str]:
        """The keys of `paper_labels` that have a phrase among the words."""
        texts = [self.sheet.prose.words[index] for index in words]
        return {hit.meaning for hit in wording_of("paper_labels").find(texts)}

    def meanings_at(self, index: int) -> set[str]:
        """Those of the phrases that start with a word."""
        return {hit.meaning for hit in wording_of("paper_labels").find(self.sheet.prose.words, index, index + 1)}

    def lead(self, mention: Mention) -> range:
        """The words that say what a value is: its label, or those before it in its sentence."""
        if not self.is_in_sentence(mention):
            return self._label(mention)
        sentence = self.sheet.prose.sentence_at(mention.first)
        cell = self.sheet.cell_at(mention.first)
        opening = self._wrapped_from(cell) or cell
        return range(max(sentence.start, opening.words.start, mention.first - LONGEST_LEAD), mention.first)

    def is_in_sentence(self, mention: Mention) -> bool:
        cell = self.sheet.cell_at(mention.first)
        return self._is_running_text(cell) or self._wrapped_from(cell) is not None

    def party(self, name: str) -> Field:
        """`vendor_name` is who issued the paper."""
        parties = party_fields(self.candidates)
        signs = party_signs(self.sheet, parties).get(name, []) + true_signs({"scanned": self.sheet.is_scanned})
        return calibrated(INVOICES, name, parties[name], signs)

    @property
    def currency(self) -> Field:
        signs = currency_signs(self.candidates) + true_signs({"scanned": self.sheet.is_scanned})
        return calibrated(INVOICES, "currency", self.candidates.currency.field, signs)

    def money(self, amount: Decimal) -> JsonValue:
        return money(amount, self.candidates.currency.code)

    def money_field(self, figure: Figure, amount: Decimal, confidence: float) -> Field:
        return self.sheet.field(figure.mention._replace(readings=(self.money(amount),)), confidence)

    @cached_property
    def _date_words(self) -> set[int]:
        return covered_by(self.dates)

    def _with_next_line(self, code: Mention) -> Mention:
        """A sentence may wrap after a hyphen in a code."""
        prose = self.sheet.prose
        rest = code.stop + 1
        is_broken = prose.word(code.stop) == "-" and not prose.gap_before(code.stop) and prose.gap_before(rest) == "\n"
        if not (is_broken and prose.word(rest)[:1].isdigit() and self.is_in_sentence(code)):
            return code
        return Mention(code.first, rest + 1, (f"{code.value}-{prose.printed(rest, rest + 1)}",))

    def _misleads(self, cue: Hit, others: Sequence[Hit]) -> bool:
        if cue.meaning == "invoice":
            titles = wording_of("other_titles").find(self.sheet.prose.words, cue.first, cue.stop)
            return cue._replace(meaning="receipt") in titles
        return cue.meaning == "due" and cue._replace(meaning="date") in others

    def _label(self, mention: Mention) -> range:
        """What stands to the left of a value may be a line of an address."""
        nearest, over = self.labels.nearest(mention), self.labels.over(mention)
        if self.labels.is_inline(mention) or over.values_between or self._says_something(nearest):
            return nearest
        return over.words if self._says_something(over.words) else nearest

    def _says_something(self, words: range) -> bool:
        return bool(self.sheet.cues(words) - {"address"} or self.meanings(words))

    def _is_running_text(self, cell: Cell) -> bool:
        """A long label, or a number with its date, has few words in small letters."""
        prose = self.sheet.prose
        words = [index for index in cell.words if prose.words[index].isalpha() and index not in self._date_words]
        small = sum(not prose.is_capitalised(index) for index in words)
        return len(words) > LONGEST_LABEL or (len(words) >= SHORTEST_SENTENCE and small >= FEWEST_SMALL_WORDS)

    def _wrapped_from(self, cell: Cell) -> Cell | None:
        """The line before, if a sentence runs on from there."""
        above = self.sheet.above(cell)
        if above is None or above.words.stop != cell.words.start or above.text.endswith((".", ":", "!")):
            return None
        return above if self._is_running_text(above) and self.sheet.runs_on(above, cell) else None
