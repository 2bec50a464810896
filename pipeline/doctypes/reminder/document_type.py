"""The payment reminder as a type of document."""

from pagemill.pipeline.doctypes.forms.account import entries_on
from pagemill.pipeline.doctypes.forms.named_invoices import INVOICE_LIST, UNCONFIRMED, as_field, named_invoices
from pagemill.pipeline.doctypes.forms.own_head import own_date
from pagemill.pipeline.doctypes.forms.paper import Paper
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.forms.sums_owed import ADDS_UP
from pagemill.pipeline.doctypes.forms.trade_paper import TradePaper
from pagemill.pipeline.doctypes.reminder.claim import claim_of
from pagemill.pipeline.doctypes.reminder.urgency import LEVELS, deadline_of, level_of
from pagemill.pipeline.extraction.field_spec import built_in
from pagemill.pipeline.text.currency_names import currency_code
from pagemill.pipeline.text.typed import OneOf
from pagemill.pipeline.types.record import Fields


class Reminder(TradePaper):
    name = "reminder"
    fields = {
        "vendor_name": built_in("text", "the name of the seller that asks to be paid", required=True),
        "reminder_date": built_in("date", "the date on which the reminder was written", critical=True),
        "level": built_in("other", "which reminder it is: 1 for the first"),
        "due_date": built_in("date", "the new date by which it asks to be paid"),
        "currency": built_in("other", "the currency of the amount due", critical=True),
        "fees": built_in("money", "the reminder fees and interest that it charges"),
        "amount_due": built_in("money", "all that it asks for, with fees", required=True),
        "invoices": built_in("other", "the invoices that it is about", required=True),
    }
    lists = {"invoices": INVOICE_LIST}
    parsers = {"currency": currency_code, "level": OneOf({level: int(level) for level in LEVELS})}

    def fields_on(self, sheet: Sheet) -> Fields:
        paper = Paper(sheet)
        entries = entries_on(paper)
        invoices = named_invoices(paper, entries)
        claim = claim_of(paper, entries, invoices)
        listed_rows = {entry.row for entry in entries}
        issued = own_date(paper, "reminder_date", listed_rows)
        return {
            "vendor_name": paper.party("vendor_name"),
            "reminder_date": issued,
            "level": level_of(paper),
            "due_date": deadline_of(paper, issued, listed_rows),
            "currency": paper.currency,
            "fees": claim.fees,
            "amount_due": claim.amount_due,
            "invoices": as_field(paper, invoices, ADDS_UP if claim.adds_up else UNCONFIRMED),
        }
