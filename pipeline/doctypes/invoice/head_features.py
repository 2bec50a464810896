"""Features of an invoice's dates, codes and names, and of a page as a whole."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from pagemill.models.ocr.spelling import is_known
from pagemill.pipeline.doctypes.invoice.features import Labels, described, placed, shape, size_of
from pagemill.pipeline.doctypes.invoice.sheet import Cell, Sheet
from pagemill.pipeline.extraction.steps import plain, step
from pagemill.pipeline.layout.patterns import PAGE_NUMBER_IN_TEXT
from pagemill.pipeline.text.identifiers import compact
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.text.words import fold

_DOMAIN = re.compile(r"(?:@|www\.|://)([a-z0-9.-]+)\.[a-z]{2,}")
_POSTCODE = re.compile(r"\b\d{4,5}\b|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b")
_NEGATIVE_TOTAL = re.compile(r"(?i)(?:total|summe|gesamt)[^\n]{0,40}[\t ]-[$€£ ]?\d")
_DATED = re.compile(r"\b(19|20)\d\d\b|\d[./-]\d\d?[./-]\d\d")
_TAX_NUMBER = re.compile(r"[A-Z]{1,2} ?\d{8,11}\b")
_TELLING = re.compile(
    r"(domain|headline|foot|contact near|tax number near|account near|registry near|imprint) True|"
    r"(first line|largest) 0$|elsewhere .*|over street$"
)
_ROLES = frozenset({"buyer", "seller", "payee", "delivery", "third_party", "to"})
_ADDRESS = ("street", "town")
_ENDS_IN_SUM = re.compile(r"(?<![\d.,])\d[\d,.']*[.,]\d\d(?<!\.\d\d\.\d\d) ?(?:[$€£]|[A-Z]{3})?$")
_TITLES = frozenset({"invoice", "credit", "other_kind"})


def date_features(sheet: Sheet, labels: Labels, dates: Sequence[Mention]) -> list[list[str]]:
    days, counts = sorted({str(date.value) for date in dates}), Counter(date.value for date in dates)
    rank = {day: index for index, day in enumerate(days)}
    listed = []
    for order, date in enumerate(dates):
        cell = sheet.cell_at(date.first)
        in_range = any(
            0 < gap <= 2
            for other in dates[max(0, order - 1) : order + 2]
            for gap in (other.first - date.stop, date.first - other.stop)
            if sheet.cell_at(other.first) is cell
        )
        listed.append(
            [
                *labels.features(date),
                f"order {step(order)} {step(min(len(dates), 4))}",
                f"latest {step(len(days) - 1 - rank[str(date.value)])} {min(len(days), 3)}",
                f"earliest {step(rank[str(date.value)])}",
                f"repeats {step(counts[date.value])}",
                f"range {in_range}",
                f"row {step(len(sheet.rows[cell.row]))}",
                *(
                    f"row has {cue}"
                    for cue in sheet.cues(
                        range(max(cell.words.start, date.first - 30), min(cell.words.stop, date.stop + 12))
                    )
                ),
            ]
        )
    return listed


def code_features(sheet: Sheet, labels: Labels, codes: Sequence[Mention], dates: Sequence[Mention]) -> list[list[str]]:
    prose = sheet.prose
    counts = Counter(compact(str(code.value)) for code in codes)
    dated = {index for date in dates for index in range(date.first, date.stop)}
    starts, stops = Counter(code.first for code in codes), Counter(code.stop for code in codes)
    longest = {code.first: code.stop for code in codes}
    earliest = {code.stop: code.first for code in reversed(codes)}
    listed = []
    for code in codes:
        text, cell = str(code.value), sheet.cell_at(code.first)
        cut = earliest[code.stop] < code.first, longest[code.first] > code.stop
        near_date = any(abs(sheet.cell_at(date.first).row - cell.row) <= 2 for date in dates[:3])
        listed.append(
            [
                *labels.features(code),
                f"shape {shape(text)}",
                f"digits {min(sum(map(str.isdigit, text)), 13)}",
                f"pieces {text.count(' ')} cut {cut}",
                f"cut {cut} {starts[code.first] > 1} {stops[code.stop] > 1}",
                f"dated {code.first in dated} {code.stop - 1 in dated}",
                f"whole cell {len(text) >= len(cell.text) - 2}",
                f"ends cell {code.stop >= cell.words.stop - 1}",
                f"repeats {step(counts[compact(text)])} {len(text) > 3}",
                f"near date {near_date}",
                f"row {step(len(sheet.rows[cell.row]))}",
                f"w opens {plain(prose.words[code.first])}",
                *(f"holds {cue}" for cue in sheet.cues(range(code.first, code.stop))),
                *(f"role {cue}" for cue in _roles_above(sheet, cell)[0]),
            ]
        )
    return listed


def _roles_above(sheet: Sheet, cell: Cell) -> tuple[list[str], int]:
    """The nearest heading such as "Bill to" over a cell, and how many lines up it stands."""
    for distance in range(1, 7):
        if (other := sheet.above(cell)) is None:
            break
        cell = other
        if len(cell.words) < 9 and (
            roles := sheet.cues(cell.words[:5] if cell.text.endswith(":") or len(cell.words) < 6 else range(0)) & _ROLES
        ):
            return sorted(roles), distance
    return [], 0


def _is_first_in_block(sheet: Sheet, cell: Cell, distance: int) -> bool:
    """Whether only labelled lines, such as a customer number, stand between a heading and this cell."""
    between: Cell | None = cell
    for _ in range(distance - 1):
        between = between and sheet.above(between)
        if between and not sheet.cues(between.words) & {"number", "reference"}:
            return False
    return distance > 0


def _kind_of_line(sheet: Sheet, cell: Cell | None) -> str:
    if cell is None:
        return "nothing"
    cues = sheet.cues(cell.words)
    if "address" in cues or re.match(r"\d+,? \w|\D+ \d+\w?$", cell.text):
        return "street"
    named = next((cue for cue in ("contact", "registry", "bank", "date", "invoice", "closing") if cue in cues), None)
    return named or ("town" if _POSTCODE.search(cell.text) else "text")


def _cues_near(sheet: Sheet, cell: Cell) -> set[str]:
    """In its block, and, below the head of the page, in the columns beside that."""
    if cell.top < cell.page.height / 3:
        return {cue for other in sheet.block(cell) for cue in sheet.cues(other.words)}
    return {cue for other in sheet.block(cell) for cue in sheet.cues(sheet.row_words(other.row))}


def name_features(sheet: Sheet, labels: Labels, names: Sequence[Mention]) -> list[list[str]]:
    prose = sheet.prose
    whole = name_key(prose.text)
    domains = [name_key(domain) for domain in set(_DOMAIN.findall(fold(prose.text)))]
    keys = [name_key(str(name.value)) for name in names]
    forms = [list(prose.lexicon.legal_forms.longest(re.findall(r"\w+|\S", fold(str(name.value))))) for name in names]
    firms = list(dict.fromkeys(key for key, own in zip(keys, forms, strict=True) if own and own[-1].first))
    plain_cells = [
        cell
        for cell in sheet.cells[:60]
        if len(cell.text) > 2 and not sheet.cues(cell.words) & {*_TITLES, *_ROLES, "date", "number"}
    ]
    by_size = sorted(plain_cells, key=lambda cell: -cell.size)
    headline = name_key(by_size[0].text) if by_size else ""
    roles = {key: set[str]() for key in keys}
    for name, key in zip(names, keys, strict=True):
        above, distance = _roles_above(sheet, sheet.cell_at(name.first))
        roles[key] |= {*(above if distance <= 2 else ()), *(sheet.cues(labels.beside(name)[0][-4:]) & _ROLES)}
    named_roles = set().union(*roles.values()) & {"buyer", "seller"}
    sums = {cell.row for cell in sheet.cells if _ENDS_IN_SUM.search(cell.text) and len(cell.words) < 8}
    first_sum, last_sum = min(sums, default=0), max(sums, default=0)

    listed = []
    for name, key, own_forms in zip(names, keys, forms, strict=True):
        text, cell = str(name.value), sheet.cell_at(name.first)
        words, is_two_lines = re.findall(r"\w+", text), len(text) > len(cell.text)
        under = sheet.below(cell)
        last = under if is_two_lines and under else cell
        following = sheet.below(last)
        is_firm = key in firms
        ends_in_form = bool(own_forms) and own_forms[-1].stop >= len(re.findall(r"\w+|\S", text.rstrip(".")))
        brand = name_key(max(words[:2], key=len))
        above, distance = _roles_above(sheet, cell)
        rest = range(name.stop, cell.words.stop)
        has_postcode = bool(rest and _POSTCODE.search(prose.printed(rest.start, rest.stop)))
        is_addressed = has_postcode or "address" in sheet.cues(rest) or _kind_of_line(sheet, following) in _ADDRESS
        has_form_after = any(prose.lexicon.legal_forms.find(prose.words, rest.start, min(rest.stop, rest.start + 2)))
        nearby = _cues_near(sheet, cell)
        others = [firm for firm in firms if firm != key]
        standing = [
            f"first line {step(plain_cells.index(cell)) if cell in plain_cells else None}",
            f"largest {step(by_size.index(cell)) if cell in by_size else None}",
            f"domain {len(brand) > 2 and any(brand in domain for domain in domains)}",
            f"headline {len(brand) > 2 and brand in headline} {key == headline}",
            f"repeats {step(whole.count(key)) if len(key) > 4 else None}",
            f"over {_kind_of_line(sheet, following)}",
            f"under {_kind_of_line(sheet, sheet.above(cell))}",
            f"size {size_of(sheet, cell)}",
            f"starts cell {name.first == cell.words.start} ends {not rest}",
            f"role {above} {min(distance, 3)}",
            f"role first {above} {_is_first_in_block(sheet, cell, distance)}",
            f"foot {cell.top > 0.8 * max(other.top for other in sheet.cells[-3:])} {step(whole.count(key))}",
            f"tax number near {any(_TAX_NUMBER.search(other.text) for other in sheet.block(cell))} {above}",
            f"contact near {any('contact' in sheet.cues(other.words) for other in sheet.block(cell))} {above}",
            f"account near {'bank' in nearby} {above}",
            f"registry near {'registry' in nearby} {above}",
            f"imprint {is_addressed and cell.row > last_sum} {'bank' in nearby}",
            f"addressed {is_addressed} {cell.row < first_sum} {bool(nearby & {'bank', 'registry', 'contact', 'tax'})}",
            f"among sums {first_sum <= cell.row <= last_sum} {cell.row in sums}",
            f"address follows {'address' in sheet.cues(rest) or has_postcode}",
        ]
        listed.append(
            [
                *(
                    feature
                    for feature in labels.features(name)
                    if not feature.startswith(("higher", "w over", "w far", "far"))
                ),
                *standing,
                *(f"{feature} {is_firm}" for feature in standing),
                f"firm {step(firms.index(key)) if is_firm else None} of {min(len(firms), 3)}",
                f"form {bool(own_forms)} {ends_in_form}",
                f"part of a firm {any(key in firm for firm in others)} {any(firm in key for firm in others)}",
                f"two lines {is_two_lines} {is_firm} {_kind_of_line(sheet, under) if is_two_lines else ''}",
                f"form goes on {bool(own_forms) and has_form_after}",
                f"words {step(len(words))}",
                f"dictionary {''.join('w' if is_known(word) else '-' for word in words[:3])} {is_firm}",
                f"says {sorted(sheet.cues(labels.beside(name)[0][-3:]) & _ROLES)} {name.first > cell.words.start}",
                f"said to be {sorted(roles[key])}",
                f"others said to be {sorted(named_roles - roles[key])} {bool(roles[key])}",
                f"letters {step(len(key))}",
                f"bank {'bank' in sheet.cues(range(name.first - 3, name.stop + 3))}",
                f"all cues {all(sheet.cues(range(index, index + 1)) for index in range(name.first, name.stop))}",
                f"capitals {round(3 * sum(word[0].isupper() for word in words) / len(words))} {text.isupper()}",
                f"digits {any(map(str.isdigit, text))}",
                f"commas {min(text.count(','), 2)} {ends_in_form}",
                f"cut at {shape(prose.word(name.stop)) if rest else ''}",
                f"row {step(len(sheet.rows[cell.row]))}",
                f"block {_kind_of_line(sheet, following)} {_kind_of_line(sheet, following and sheet.below(following))}",
                *(f"elsewhere {role}" for role in roles[key]),
                *(f"holds {cue} {is_firm}" for cue in sheet.cues(range(name.first, name.stop))),
                *(f"rest {cue}" for cue in sheet.cues(rest)),
                *(f"w name {plain(fold(word))}" for word in words),
                f"honorific {prose.words[name.first] in prose.lexicon.honorifics}",
            ]
        )
    return _with_kin(listed, keys, firms)


def _with_kin(listed: list[list[str]], keys: Sequence[str], firms: Sequence[str]) -> list[list[str]]:
    """Each name also gets what is telling about its other places on the sheet, and about the other firms."""
    telling: dict[str, set[str]] = defaultdict(set)
    for features, key in zip(listed, keys, strict=True):
        telling[key] |= {match[0] for feature in features if (match := _TELLING.match(feature))}
    for features, key in zip(listed, keys, strict=True):
        kin = [firm for firm in firms if len(key) > 3 and (firm in key or key in firm)]
        features += {f"kin {feature}" for other in (key, *kin) for feature in telling[other]}
        features += {
            f"rival {feature} {key in firms}" for firm in firms[:6] if firm not in kin for feature in telling[firm]
        }
    return listed


def page_features(sheet: Sheet) -> list[str]:
    """For what kind of page this is. The sheet has one page."""
    short = [cell for cell in sheet.cells if len(cell.words) < 14]
    titles = [cell for cell in short if sheet.cues(cell.words[:4]) & _TITLES]
    cues = {cue for cell in short for cue in sheet.cues(cell.words)}
    amounts = len(re.findall(r"\d[.,]\d\d\b(?![./-]\d)|[$€£] ?\d", sheet.prose.text))
    head = " ".join(cell.text for cell in sheet.cells[:40])
    label = PAGE_NUMBER_IN_TEXT.search(sheet.prose.text)
    features = [
        "bias",
        f"amounts {step(amounts) // 2}",
        f"prose {round(4 * len(short) / max(1, len(sheet.cells)))}",
        f"page {label['label'] == '1' if label else None}",
        f"addresses {min(3, sum(_kind_of_line(sheet, cell) in ('street', 'town') for cell in sheet.cells[:40]))}",
        f"negative total {bool(_NEGATIVE_TOTAL.search(sheet.prose.text))}",
        f"dated {bool(_DATED.search(head))} {bool(titles)}",
        f"priced {min(amounts, 3)} {bool(titles)} {'total' in cues}",
        *(f"has {cue}" for cue in cues),
        *{
            f"label {cue} {other}"
            for cell in short
            for cue in sheet.cues(cell.words) & _TITLES
            for other in sheet.cues(cell.words) & {"number", "date", "total", "former"}
        },
    ]
    for side, cell in (
        ("first", min(titles, key=lambda cell: cell.row, default=None)),
        ("largest", max(titles, key=lambda cell: cell.size, default=None)),
    ):
        own = sorted(sheet.cues(cell.words) & _TITLES) if cell else []
        features += [f"{side} title {own}", *(f"{side} title has {cue}" for cue in own)]
        if cell:
            features += [
                f"{side} title {own} {size_of(sheet, cell) > 1}",
                *described(sheet, "title", cell.words[:3]),
                *list(placed(sheet, cell))[1:2],
            ]
    return features
