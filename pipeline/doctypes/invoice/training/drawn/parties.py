"""A vendor or a buyer, and the ways in which an invoice prints one."""

from stdnum import iban

from pagemill.pipeline.doctypes.invoice.training.drawn.draft import Draft, across, stacked, table
from pagemill.pipeline.text.names import name_key


class Party:
    def __init__(self, draft: Draft, role: str, placeholder: str, person_weight: int = 20) -> None:
        self._draft = draft
        self._kind = draft.random.choices(["firm", "trade_name", "person", placeholder], [50, 22, person_weight, 8])[0]
        name = draft.word(self._kind)
        self.name = name.upper() if draft.chance(0.12) else name
        self.address = [draft.word("street"), draft.word("town"), *draft.maybe(0.3, draft.word("country"))]
        if draft.chance(0.08):
            self.address = [", ".join(self.address).replace("<br>", " ")]
        self.brand = max(self.name.replace(",", "").split()[:2], key=len)
        owner = self.brand if draft.chance(0.7) else "example"
        self._domain = f"{name_key(owner)}.{draft.word('suffix')}"
        self.tax_id = draft.word("tax_id")
        self.has_tax_id = draft.chance(0.65 if role == "vendor" else 0.35)
        draft.fields[f"{role}_name"] = self.name

    @property
    def is_person(self) -> bool:
        return self._kind == "person"

    def contacts(self, chance: float) -> list[str]:
        draft = self._draft
        lines = [*draft.maybe(0.8, draft.word("phone")), *draft.maybe(0.8, draft.word("email", domain=self._domain))]
        return draft.maybe(chance, *lines)

    def tax_lines(self, chance: float = 1) -> list[str]:
        if not (self.has_tax_id and self._draft.chance(chance)):
            return []
        return [f"{self._draft.word('tax_id_label')} {self.tax_id}"]

    def as_form(self, heading: str, is_numbered: bool, has_labels: bool) -> str:
        """As programs print an electronic invoice."""
        draft = self._draft
        rows = [[draft.word("party_number"), draft.word("code")]] if is_numbered else []
        if has_labels:
            rows += [
                [draft.word("name_label"), self._printed_name()],
                [draft.word("address_label"), stacked(self.address)],
            ]
            rows += [[draft.word("staff"), draft.word("person")]] if draft.chance(0.25) else []
        else:
            rows += [[line] for line in (self.name, *draft.maybe(0.2, draft.word("person")), *self.address)]
        if self.has_tax_id:
            rows.append([draft.word("tax_id_label"), self.tax_id])
        if has_labels and draft.chance(0.3):
            body = table([label.rstrip(" :"), value] for label, value in rows)
        else:
            body = table(rows) if has_labels and draft.chance(0.5) else stacked(map(" ".join, rows))
        return f"<div style='margin:3mm 0'><b>{heading}</b><br>{body}</div>"

    def inline(self, role: str) -> str:
        label = f"{self._draft.word(role).rstrip(' :')}:"
        return table([[label, self.name]]) if self._draft.chance(0.5) else f"{label} {self.name}"

    def _printed_name(self) -> str:
        """A long one may wrap."""
        words = self.name.split()
        if len(words) < 3 or not self._draft.chance(0.06):
            return self.name
        cut = self._draft.random.randrange(2, len(words))
        return stacked([" ".join(words[:cut]), " ".join(words[cut:])])

    def _in_either_order(self, usual_first: list[str], usual_last: list[str], chance: float) -> list[str]:
        return usual_last + usual_first if self._draft.chance(chance) else usual_first + usual_last

    def _under(self, heading: str, lines: list[str]) -> str:
        draft = self._draft
        if not heading:
            return stacked(lines)
        heading = heading.upper() if draft.chance(0.25) else heading
        match draft.random.choice(["over", "over", "over", "over", "inline", "beside"]):
            case "inline":
                return f"{heading.rstrip(' :')}: {stacked(lines)}"
            case "beside":
                return table([[heading, stacked(lines)]])
        gap = draft.random.choice([0, 1, 3])
        return f"<div style='font-weight:bold;margin-bottom:{gap}mm'>{heading}</div>{stacked(lines)}"


class Vendor(Party):
    def __init__(self, draft: Draft, is_often_a_person: bool) -> None:
        super().__init__(draft, "vendor", "own_placeholder", person_weight=80 if is_often_a_person else 20)

    def logo(self) -> str:
        """A brand, which is not the name."""
        draft = self._draft
        text = draft.random.choice(
            [self.brand, self.brand.upper(), draft.word("placeholder_logo"), draft.word("coined")]
        )
        tagline = stacked(draft.maybe(0.3, f"<div>{draft.word('tagline')}</div>"))
        return f"<div style='font-size:{draft.random.randint(14, 26)}pt'><b>{text}</b></div>{tagline}"

    def large_name(self) -> str:
        draft = self._draft
        tagline = draft.maybe(0.2, f"<div>{draft.word('tagline')}</div>")
        return f"<div style='font-size:{draft.random.randint(12, 20)}pt'><b>{self.name}</b></div>{stacked(tagline)}"

    def letterhead(self) -> str:
        draft = self._draft
        lines = [*draft.maybe(0.85, *self.address), *self.contacts(0.65), *self.tax_lines(0.5)]
        return self.large_name() + stacked(lines)

    def block(self, heading: str = "") -> str:
        draft = self._draft
        name = f"<b>{self._printed_name()}</b>" if draft.chance(0.5) else self._printed_name()
        contact = [] if self.is_person else draft.maybe(0.1, draft.word("person"))
        details = self._in_either_order(self.address, self.tax_lines(0.6), chance=0.2)
        return self._under(heading, [name, *contact, *details, *self.contacts(0.6)])

    def sender_line(self) -> str:
        line = f" {self._draft.word('separator')} ".join([self.name, *self.address[:2]]).replace("<br>", " ")
        return f"<div style='font-size:6.5pt;margin-bottom:3mm'>{line}</div>"

    def bank_lines(self) -> list[str]:
        draft = self._draft
        lines = [draft.word("bank"), *draft.maybe(0.35, f"{draft.word('holder')} {self.name}")]
        if account := draft.word("account"):
            country = draft.word("country_code")
            check_digits = iban.calc_check_digits(f"{country}00{account}")
            lines += [f"IBAN {iban.format(country + check_digits + account)}", *draft.maybe(0.6, draft.word("bic"))]
        return lines

    def footer(self, is_named: bool) -> str:
        draft = self._draft
        identity = [self.name, *self.address] if is_named else []
        registry = [] if self.is_person else draft.maybe(0.6, draft.word("registry"), draft.word("officer"))
        columns = [identity + self.contacts(0.5), self.tax_lines() + registry, draft.maybe(0.6, *self.bank_lines())]
        if is_named and draft.chance(0.2):
            columns = [draft.maybe(0.5, draft.word("heading")), identity]
        separator = f" {draft.word('separator')} "
        text = draft.random.choice(
            [
                stacked(separator.join(lines).replace("<br>", " ") for lines in columns if lines),
                across(*map(stacked, columns)),
                across(*map(stacked, columns)),
                stacked(line for lines in columns for line in lines),
            ]
        )
        place = draft.random.choice(
            ["position:fixed;bottom:0;width:100%;font-size:7pt", "margin-top:9mm;font-size:8pt"]
        )
        return f'<div style="{place}">{text}</div>'


class Buyer(Party):
    def __init__(self, draft: Draft) -> None:
        super().__init__(draft, "buyer", "other_placeholder")

    def block(self, heading: str = "") -> str:
        draft = self._draft
        name = f"<b>{self._printed_name()}</b>" if draft.chance(0.3) else self._printed_name()
        lines = [name]
        if self.is_person:
            lines = [f"{draft.word('honorific')} {name}"] if draft.chance(0.25) else lines
        elif draft.chance(0.35):
            is_before = draft.chance(0.35 if self._kind == "firm" else 0.15)
            lines.insert(0 if is_before else 1, draft.word("attention"))
        address = draft.maybe(0.88, *self.address) if heading else self.address
        details = self._in_either_order(address, self.tax_lines(0.8), chance=0.25)
        return self._under(heading, [*lines, *details, *self.contacts(0.35 if heading else 0.05)])

    def delivery_block(self) -> str:
        draft = self._draft
        name = draft.random.choice([self.name, self.name, draft.word("person"), draft.word("firm")])
        return f"<b>{draft.word('ship_to')}</b><br>{stacked([name, draft.word('street'), draft.word('town')])}"


def third_party(draft: Draft) -> str:
    lines = [draft.word("firm"), draft.word("street"), draft.word("town")]
    lines += draft.maybe(0.4, f"{draft.word('tax_id_label')} {draft.word('tax_id')}")
    return f"<div style='margin:3mm 0'><b>{draft.word('third_party')}</b><br>{stacked(lines)}</div>"
