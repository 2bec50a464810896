"""The papers that travel with invoices and look like them, but are never paid."""

from collections.abc import Collection, Iterator

from pagemill.pipeline.doctypes.forms import invoice_links
from pagemill.pipeline.doctypes.forms.recognition import Verdict, shows_money, verdict_on
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.forms.single_pages import sheet_of_page
from pagemill.pipeline.doctypes.invoice.corrections import in_currency
from pagemill.pipeline.doctypes.invoice.derived_sums import with_sums
from pagemill.pipeline.doctypes.invoice.kinds import first_pages
from pagemill.pipeline.doctypes.invoice.titles import in_words
from pagemill.pipeline.doctypes.invoice.unpayable import signs_on
from pagemill.pipeline.doctypes.stacks.document_types import Stackable
from pagemill.pipeline.extraction import fingerprints
from pagemill.pipeline.extraction.document_type import Context, Likelihood, Reading
from pagemill.pipeline.extraction.references import Dossier
from pagemill.pipeline.extraction.source import Source, cached_per_source
from pagemill.pipeline.types.history import CrossCheck, History, Keys, Related
from pagemill.pipeline.types.record import Fields, Issue, Record
from pagemill.pipeline.types.settings import Policy

LONGEST_COVER = 200  # words


class TradePaper(Stackable):
    """A subclass gives its `name`, its `fields` and `fields_on`."""

    max_error = 0.08  # as for invoices, whose rankers it uses
    cross_check_codes = invoice_links.CODES

    def fields_on(self, sheet: Sheet) -> Fields:
        return {}

    def derive(self, fields: Fields) -> Fields:
        """With the values that follow from others. It runs again after a correction."""
        return fields

    def recognise(self, source: Source, context: Context) -> Likelihood:
        verdict = _verdict_of(source)
        if verdict is None or verdict.kind != self.name:
            return Likelihood.NO
        is_an_e_invoice = verdict.likelihood is not Likelihood.NO and context.embedded_xml()
        return Likelihood.NO if is_an_e_invoice else verdict.likelihood

    def read(self, dossier: Dossier, context: Context) -> Reading:
        sheet = dossier.main
        assert isinstance(sheet, Sheet)
        return Reading(self.fields_on(sheet), list(self.kind_issues(sheet)), self.derive)

    def kind_issues(self, sheet: Sheet) -> Iterator[Issue]:
        """An invoice that passed for another kind would never be paid."""
        verdict = _verdict_of(sheet)
        doubt = verdict.doubt if verdict and verdict.kind == self.name else _against_kind(sheet, verdict)
        if doubt:
            kind = self.name.replace("_", " ")
            message = f"It may be no {kind}: {doubt}. If it is an invoice, give it that kind in review."
            yield Issue(code="kind_unsure", message=message)

    def after_correction(self, fields: Fields, corrected: Collection[str]) -> Fields:
        fields = with_sums(self.derive(fields), corrected)
        return in_currency(fields) if "currency" in corrected else fields

    def keys(self, record: Record) -> Keys:
        return invoice_links.keys(record)

    def cross_check(self, own: Related, history: History, policy: Policy) -> CrossCheck:
        return invoice_links.cross_check(own.record, history)

    def fingerprint(self) -> str:
        return fingerprints.rankers("invoice")


@cached_per_source
def _verdict_of(source: Source) -> Verdict | None:
    """By the first page, or by the second after a covering note."""
    pages = first_pages(source.pages)
    if not pages:
        return None
    first = sheet_of_page(source, pages[0])
    verdict = verdict_on(first)
    if verdict or len(pages) == 1 or not _may_be_a_cover(first):
        return verdict
    verdict = verdict_on(sheet_of_page(source, pages[1]))
    if verdict is None:
        return None
    likelihood = min(verdict.likelihood, Likelihood.POSSIBLE)
    return Verdict(verdict.kind, likelihood, verdict.doubt or "only its second page shows that it is one")


def _may_be_a_cover(sheet: Sheet) -> bool:
    return len(sheet.prose.words) <= LONGEST_COVER and not shows_money(sheet)


def _against_kind(sheet: Sheet, verdict: Verdict | None) -> str | None:
    """For a paper that `--schema` has given its kind."""
    if verdict and verdict.likelihood is Likelihood.CERTAIN and not verdict.doubt:
        return f"it seems to be {in_words(verdict.kind)}"
    heading = signs_on(sheet).heading
    return f"it is headed “{heading.cell.text}”" if heading else None
