"""The statement of account as a type of document."""

from pagemill.pipeline.doctypes.forms.account import entries_on
from pagemill.pipeline.doctypes.forms.named_invoices import INVOICE_LIST, as_field, invoices_in_table
from pagemill.pipeline.doctypes.forms.own_head import own_date
from pagemill.pipeline.doctypes.forms.paper import Paper
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.forms.sums_owed import ADDS_UP, GUESSED
from pagemill.pipeline.doctypes.forms.trade_paper import TradePaper
from pagemill.pipeline.doctypes.statement.balance import closing_balance
from pagemill.pipeline.extraction.field_spec import built_in
from pagemill.pipeline.text.currency_names import currency_code
from pagemill.pipeline.types.record import Fields


class Statement(TradePaper):
    name = "statement"
    fields = {
        "vendor_name": built_in("text", "the name of the seller that keeps the account", required=True),
        "statement_date": built_in("date", "the day as of which the account is stated", required=True),
        "currency": built_in("other", "the currency of the balance", critical=True),
        "closing_balance": built_in("money", "what the customer owes at the end", required=True),
        "invoices": built_in("other", "the invoices and credit notes that it lists", required=True),
    }
    lists = {"invoices": INVOICE_LIST}
    parsers = {"currency": currency_code}

    def fields_on(self, sheet: Sheet) -> Fields:
        paper = Paper(sheet)
        entries = entries_on(paper)
        balance = closing_balance(paper, entries)
        is_whole = balance.adds_up and all(entry.number for entry in entries if entry.kind == "credit_note")
        rows = {entry.row for entry in entries}
        return {
            "vendor_name": paper.party("vendor_name"),
            "statement_date": own_date(paper, "statement_date", rows, may_end_a_period=True),
            "currency": paper.currency,
            "closing_balance": balance.field,
            "invoices": as_field(paper, invoices_in_table(paper, entries), ADDS_UP if is_whole else GUESSED),
        }
