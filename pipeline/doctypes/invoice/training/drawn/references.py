"""An invoice's title, its numbers and dates, and when it is to be paid."""

from datetime import timedelta

from babel.dates import format_date

from pagemill.pipeline.doctypes.invoice.training.drawn.draft import Draft, stacked, table, transposed
from pagemill.pipeline.doctypes.invoice.training.drawn.parties import Buyer, Vendor
from pagemill.pipeline.text.languages import languages

Row = list[str]  # a label and its value


class References:
    """`title`, `box`, `running_head` and `terms` are HTML. The number and the date stand in one of the first three."""

    def __init__(self, draft: Draft, vendor: Vendor, buyer: Buyer) -> None:
        self._draft = draft
        self._number = draft.fields["invoice_number"] = draft.word("invoice_number")
        self._title = draft.word("credit_title" if draft.is_credit else "title")
        self._under_title = ""
        self.running_head = ""
        self.terms = ""

        own = self._number_and_date()
        others = self._others(vendor, buyer)
        if not draft.is_credit:
            own += self._payment()
        rows = own + others
        if draft.chance(0.3):
            draft.random.shuffle(rows)
        self.box = self._boxed(rows)
        size = draft.random.randint(11, 14) if self._number in self._title else draft.random.randint(13, 24)
        self.title = f"<div style='font-size:{size}pt;margin:3mm 0'><b>{self._title}</b></div>{self._under_title}"

    def _number_and_date(self) -> list[Row]:
        draft, number, day = self._draft, self._number, self._draft.printed_day()
        numbered = [draft.word("credit_number" if draft.is_credit else "number"), number]
        dated = [draft.word("credit_date" if draft.is_credit else "date"), day]
        styles = {"plain": 50, "in title": 14, "under title": 8, "both in title": 7, "dateline": 9, "joined": 5}
        styles |= {"format": 3, "running": 4}
        match draft.random.choices(list(styles), list(styles.values()))[0]:
            case "in title":
                self._title += f" {draft.random.choice(['', draft.word('number_sign')])} {number}"
                return [dated]
            case "under title":
                self._under_title = f"<div>{draft.random.choice(['', draft.word('number_sign')])} {number}</div>"
                return [dated if draft.chance(0.7) else ["", day]]
            case "both in title":
                self._title += f" {draft.word('number_sign')} {number} {draft.word('of_date')} {day}"
                return []
            case "dateline":
                self._title += f" {draft.word('number_sign')} {number}"
                return [["", draft.word("dateline", day=day)]]
            case "joined":
                slash = draft.random.choice(["/", " / "])
                earlier = draft.day - timedelta(draft.random.randint(2, 20))
                return [
                    [draft.word("joined"), f"{number}{slash}{draft.day:%d.%m.%Y}"],
                    [draft.word("other_joined"), f"{draft.word('n')}{slash}{earlier:%d.%m.%Y}"],
                ]
            case "format":
                stated = draft.word("format")
                letters = str.maketrans(languages()[draft.language].date_letters.upper(), "yMd")
                return [numbered, [f"{dated[0]} ({stated})", format_date(draft.day, stated.translate(letters))]]
            case "running":
                parts = [" ".join(numbered), " ".join(dated), draft.word("page")]
                self.running_head = f"<p style='font-size:8pt'>{draft.random.choice([' | ', ' · ']).join(parts)}</p>"
                return []
        return [numbered, dated]

    def _others(self, vendor: Vendor, buyer: Buyer) -> list[Row]:
        draft = self._draft
        earlier = -draft.random.randint(0, 25)
        offers = [
            (0.45, [draft.word("other_code"), draft.word("code")]),
            (0.15, [draft.word("other_code"), draft.word("code")]),
            (0.3, [draft.word("other_date"), draft.printed_day(earlier)]),
            (0.12, [draft.word("later_date"), draft.printed_day(draft.random.randint(1, 400))]),
            (0.1, [draft.word("period"), f"{draft.printed_day(earlier - 30)} - {draft.printed_day(earlier)}"]),
            (0.15, [draft.word("staff"), draft.word("person")]),
        ]
        rows = [row for chance, row in offers if draft.chance(chance)]
        for name, label, chance in (("po_number", "order", 0.3), ("payment_reference", "reference", 0.1)):
            if draft.chance(chance):
                draft.fields[name] = draft.word("code")
                rows.append([draft.word(label), draft.fields[name]])
        if vendor.has_tax_id and draft.chance(0.1):
            rows.append([draft.word("tax_id_label").rstrip(" :"), vendor.tax_id])
        if buyer.has_tax_id and draft.chance(0.2):
            rows.append([draft.word("buyer_tax_id_label"), buyer.tax_id])
        if draft.is_credit:
            rows.append([draft.word("original"), draft.word("invoice_number")])
            if draft.chance(0.4):
                rows.append([draft.word("original_date"), draft.printed_day(earlier - 5)])
        return rows

    def _payment(self) -> list[Row]:
        draft = self._draft
        style = draft.random.choices(["labelled", "sentence", "terms", "none"], [40, 20, 12, 28])[0]
        if style == "none":
            return []
        days = draft.random.choice([7, 10, 14, 14, 15, 20, 30, 30, 30, 30, 45, 60])
        if style == "labelled" and draft.chance(0.3):
            days = draft.random.choice([0, 0, draft.random.randint(1, 90)])
        draft.fields["due_date"] = (draft.day + timedelta(days)).isoformat()
        due = draft.printed_day(days)
        terms = [draft.word("terms_label"), draft.word("short_terms", days=days)]
        if style == "sentence":
            self.terms = draft.word("due_sentence", days=days, due=due, early=draft.printed_day(days // 2))
            return []
        if style == "terms":
            draft.derived.append("due_date")
            if draft.chance(0.4):
                return [terms]
            self.terms = draft.word("terms", days=days)
            return []
        if draft.chance(0.15):
            self.terms = f"{draft.word('due')}: {due}"
            return []
        return [terms, [draft.word("due"), due]] if days and draft.chance(0.3) else [[draft.word("due"), due]]

    def _boxed(self, rows: list[Row]) -> str:
        draft = self._draft
        style = draft.random.choice(["table", "table", "table", "inline", "inline", "across", "pairs"])
        if draft.chance(0.15):
            rows = [[label.upper(), value] for label, value in rows]
        if style == "across" and len(rows) <= 4:
            return table(transposed(rows))
        if style == "pairs":
            return "".join(f"<div style='margin-bottom:2mm'><b>{label}</b><br>{value}</div>" for label, value in rows)
        if style == "inline" or draft.chance(0.5):
            rows = [[label and f"{label}:", value] for label, value in rows]
        return stacked(map(" ".join, rows)) if style == "inline" else table(rows)
