"""Whole invoices: where the parties, the references and the sums stand on the page."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pagemill.pipeline.doctypes.invoice.training.drawn.draft import Draft, across, stacked
from pagemill.pipeline.doctypes.invoice.training.drawn.parties import Buyer, Vendor, third_party
from pagemill.pipeline.doctypes.invoice.training.drawn.references import References
from pagemill.pipeline.doctypes.invoice.training.drawn.sums import Sums

COUNTS = {"en": 250, "en-US": 200, "de": 290, "fr": 250, "es": 260}


class HtmlInvoice(NamedTuple):
    name: str
    labels: dict[str, Any]
    html: str


def drawn_invoices() -> Iterator[HtmlInvoice]:
    for variant, count in COUNTS.items():
        for number in range(count):
            name = f"drawn-{variant}-{number}"
            draft = Draft(variant, seed=name)
            html = _Page(draft).html()
            labels = {"fields": draft.fields, "line_totals": draft.line_totals, "derived": draft.derived}
            yield HtmlInvoice(name, labels, html)


class _Page:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        heads = {  # with how many in a hundred have each
            self._letterhead: 31,
            self._side_by_side: 23,
            self._window: 12,
            self._unsigned: 15,
            self._form: 10,
            self._mirrored: 3,
            self._bare: 6,
        }
        self._head = draft.random.choices(list(heads), list(heads.values()))[0]
        self._vendor = Vendor(draft, is_often_a_person=self._head == self._unsigned)
        self._buyer = Buyer(draft)
        self._references = References(draft, self._vendor, self._buyer)

    def html(self) -> str:
        draft, head = self._draft, self._head
        body = self._references.running_head + head()
        body += stacked(draft.maybe(0.2, f"<p>{draft.word('greeting')}</p>"))
        body += Sums(draft).html()
        body += self._references.terms if head == self._bare else self._closing()
        if head == self._mirrored:
            body += self._vendor.footer(is_named=draft.chance(0.2))
        elif head == self._unsigned or (head != self._bare and draft.chance(0.55)):
            body += self._vendor.footer(is_named=head == self._unsigned or draft.chance(0.65))
        for name, party in (("vendor_tax_id", self._vendor), ("buyer_tax_id", self._buyer)):
            draft.fields[name] = party.tax_id if party.tax_id in body else None
        return self._style() + body

    def _style(self) -> str:
        choice = self._draft.random.choice
        font = f"{choice([8.5, 9, 10])}pt/{choice([1.2, 1.35, 1.6])} {choice(['sans-serif', 'sans-serif', 'serif'])}"
        columns = choice(["", "flex:1", "max-width:55%"])
        return f"""<style>body,table{{font:{font}}} td{{vertical-align:top;padding:{choice([1, 2, 3])}pt 11pt 0 0}}
            .across{{display:flex;justify-content:space-between;gap:9mm;margin:{choice([4, 7, 11])}mm 0}}
            .across>div{{{columns}}}
            .across>div+div:last-child{{text-align:{choice(["left", "left", "right"])}}}</style>"""

    def _either_way(self, usual_left: str, usual_right: str, chance: float = 0.3) -> str:
        return across(usual_right, usual_left) if self._draft.chance(chance) else across(usual_left, usual_right)

    def _buyer_block(self, chance_of_heading: float) -> str:
        draft = self._draft
        return self._buyer.block(draft.word("buyer") if draft.chance(chance_of_heading) else "")

    def _under_the_top(self, buyer: str, has_title: bool) -> str:
        """The buyer and the references, with the title unless the top has it."""
        draft = self._draft
        title = "" if has_title else self._references.title
        box = self._references.box
        if draft.chance(0.18):
            return title + box + self._either_way(buyer, self._buyer.delivery_block(), chance=0.2)
        return draft.random.choice(
            [
                self._either_way(buyer, title + box),
                title + self._either_way(buyer, box),
                self._either_way(buyer, "") + title + box,
                title + box + across(buyer),
            ]
        )

    def _letterhead(self) -> str:
        draft, vendor = self._draft, self._vendor
        top = vendor.letterhead() if draft.chance(0.6) else vendor.block()
        buyer = self._buyer_block(0.7 if draft.language == "en" else 0.45)
        match draft.random.choice(["title", "title", "logo", "under a logo", "alone", "centred", "after title"]):
            case "title":
                return self._either_way(top, self._references.title) + self._under_the_top(buyer, has_title=True)
            case "after title":
                return self._references.title + across(top) + self._under_the_top(buyer, has_title=True)
            case "logo":
                top = self._either_way(vendor.logo(), vendor.block())
            case "under a logo":
                top = self._either_way(vendor.logo() + vendor.block(), "")
            case "centred":
                top = f"<div style='text-align:center;margin-bottom:6mm'>{top}</div>"
            case _:
                top = self._either_way(top, "")
        return top + self._under_the_top(buyer, has_title=False)

    def _side_by_side(self) -> str:
        draft, references = self._draft, self._references
        style = draft.random.choices(["both headed", "buyer headed", "unheaded"], [60, 25, 15])[0]
        vendor = self._vendor.block(draft.word("seller") if style == "both headed" else "")
        buyer = self._buyer_block(0 if style == "unheaded" else 1)
        parties = self._either_way(vendor, buyer, chance=0 if style == "unheaded" else 0.25)
        if style == "both headed" and draft.chance(0.25):
            parties = across(vendor) + across(buyer)
        logo = draft.random.choice(["", "", self._vendor.logo(), self._vendor.large_name()])
        if draft.chance(0.7):
            return self._either_way(logo, references.title + references.box, chance=0.4) + parties
        return logo + references.title + parties + references.box

    def _mirrored(self) -> str:
        """As some ERP programs print it: the buyer on the left, the vendor on the right, and no heading over either."""
        vendor, buyer = self._vendor, self._buyer
        attention = [] if buyer.is_person else self._draft.maybe(0.6, self._draft.word("person"))
        parties = across(
            stacked([buyer.name, *attention, *buyer.address]),
            stacked([vendor.name, *vendor.address, *vendor.contacts(1), *vendor.tax_lines()]),
        )
        return self._references.title + parties + self._references.box

    def _bare(self) -> str:
        """A home-made one, with little or nothing about either party."""
        draft = self._draft
        vendor = draft.random.choice([self._vendor.large_name(), self._vendor.name, self._vendor.inline("seller"), ""])
        if not vendor:
            draft.fields["vendor_name"] = None
        parts = [vendor, self._references.title]
        draft.random.shuffle(parts)
        return "".join(f"<div>{part}</div>" for part in [*parts, self._references.box, self._buyer.inline("buyer")])

    def _window(self) -> str:
        """A business letter, with the sender in small type over the address."""
        draft, vendor = self._draft, self._vendor
        top = draft.random.choice(["", vendor.logo(), vendor.large_name(), vendor.block()])
        window = vendor.sender_line() + self._buyer_block(0.05)
        references = self._references
        if draft.chance(0.5):
            return self._either_way("", top) + across(window, references.box) + references.title
        return self._either_way("", top) + across(window) + references.title + references.box

    def _unsigned(self) -> str:
        """The footer alone names the vendor."""
        draft = self._draft
        heading = f"<h3>{draft.word('heading')}</h3>{draft.word('remark')}"
        top = draft.random.choice(["", "", heading, heading, self._vendor.logo()])
        height = draft.random.choice([0, 8, 18, 30])
        rest = self._under_the_top(self._buyer_block(0.3), has_title=False)
        return f"<div style='min-height:{height}mm'>{top}</div>{rest}"

    def _form(self) -> str:
        draft = self._draft
        is_numbered, has_labels = draft.chance(0.5), draft.chance(0.55)
        sections = [
            self._vendor.as_form(draft.word("seller"), is_numbered, has_labels),
            self._buyer.as_form(draft.word("buyer"), is_numbered, has_labels),
        ]
        if draft.chance(0.2):
            sections.reverse()
        sections += [third_party(draft) for _ in range(draft.random.choice([0, 0, 1, 2]))]
        banner = stacked(draft.maybe(0.5, f"<h3>{draft.word('banner')}</h3>"))
        return banner + self._references.title + self._references.box + "".join(sections)

    def _closing(self) -> str:
        draft, vendor = self._draft, self._vendor
        signer = vendor.name if vendor.is_person or draft.chance(0.4) else draft.word("person")
        paragraphs = [
            *draft.maybe(0.25, f"<b>{draft.word('heading')}</b>"),
            self._references.terms,
            *draft.maybe(0.5, draft.word("remark")),
            *draft.maybe(0.25, stacked(vendor.bank_lines())),
            *draft.maybe(0.15, f"{draft.word('regards')}<br>{signer}"),
            *draft.maybe(0.08, draft.word("made_with")),
        ]
        return "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
