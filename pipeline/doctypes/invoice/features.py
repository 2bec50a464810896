"""What a ranker knows of any candidate on a sheet: the label before, left of or above it, and where it stands."""

import re
from collections.abc import Iterable, Iterator
from itertools import combinations

from pagemill.pipeline.doctypes.invoice.sheet import Cell, Sheet
from pagemill.pipeline.extraction.steps import plain, step
from pagemill.pipeline.text.prose import Mention

LABEL_WORDS = 9
_VAGUE = frozenset({"to", "address", "closing", "position"})


def shape(text: str) -> str:
    """ "RE-2024/17" is "A-0/0"."""
    return re.sub(
        r"(.)\1+", r"\1", re.sub(r"\d", "0", re.sub(r"[^\W\d_]", lambda m: "A" if m[0].isupper() else "a", text))
    )[:7]


def has_letters(sheet: Sheet, words: range, ignored: frozenset[int] = frozenset()) -> bool:
    return any(
        (sheet.prose.words[index].isalpha() or sheet.prose.words[index] == "#") and index not in ignored
        for index in words
    )


def described(sheet: Sheet, side: str, words: range) -> list[str]:
    """A label by its cues, alone, in pairs and as a whole, and by its words."""
    cues = sorted(sheet.cues(words) - _VAGUE)
    texts = [plain(word) for word in sheet.prose.words[words.start : words.stop] if word.isalpha()]
    return [
        f"{side} is {' '.join(cues)}",
        f"{side} length {step(len(texts))} {bool(cues)}",
        *(f"{side} has {cue}" for cue in cues),
        *(f"{side} has {one} {other}" for one, other in combinations(cues[:6], 2)),
        *(f"w {side} {text}" for text in texts),
    ]


class Labels:
    """`ignored` are words that are no part of any label, such as currencies."""

    def __init__(self, sheet: Sheet, ignored: frozenset[int]) -> None:
        self._sheet, self._ignored = sheet, ignored

    def beside(self, mention: Mention) -> tuple[range, int]:
        """The label that ends before a value, and how many other values stand between the two."""
        sheet, cell = self._sheet, self._sheet.cell_at(mention.first)
        stretches = [range(cell.words.start, mention.first), *(other.words for other in sheet.leftward(cell))]
        passed = 0
        for words in stretches:
            letters = [index for index in words if has_letters(sheet, range(index, index + 1), self._ignored)]
            passed += sum(
                sheet.prose.words[index][0].isdigit() and sheet.prose.word(index + 1) != "%"
                for index in range(letters[-1] if letters else words.start, words.stop)
            )
            if letters:
                return range(max(words.start, letters[-1] + 1 - LABEL_WORDS), letters[-1] + 1), passed
        return range(0), 0

    def over(self, mention: Mention) -> tuple[range, int]:
        """The label above a value, and how many other values stand between the two."""
        sheet, cell = self._sheet, self._sheet.cell_at(mention.first)
        for passed, other in enumerate(self._column(cell)):
            if has_letters(sheet, other.words, self._ignored):
                return self._part_over(other, mention), passed
        return range(0), 0

    def own(self, mention: Mention) -> range:
        """The label right beside a value, or else the one above it, or else one farther along its row."""
        (beside, skipped), (over, passed) = self.beside(mention), self.over(mention)
        is_inline = bool(beside) and beside.start in self._sheet.cell_at(mention.first).words
        if beside and (is_inline or (not skipped and self._sheet.cues(beside))):
            return beside
        return over if over and not passed else beside or over

    def cues(self, mention: Mention) -> set[str]:
        return self._sheet.cues(self.own(mention))

    def _column(self, cell: Cell) -> Iterator[Cell]:
        for _ in range(8):
            if (other := self._sheet.above(cell)) is None:
                return
            yield (cell := other)

    def _part_over(self, cell: Cell, mention: Mention) -> range:
        """Narrow columns' headings may run together into one cell."""
        left, right = self._sheet.edges(mention)
        if len(cell.words) <= 4:
            return cell.words
        edges = ((index, *self._sheet.edges(Mention(index, index + 1, ()))) for index in cell.words)
        near = [index for index, start, end in edges if end > left - 3 * cell.size and start < right + 3 * cell.size]
        return range(near[0], near[-1] + 1) if near else cell.words[:LABEL_WORDS]

    def features(self, mention: Mention) -> list[str]:
        sheet, cell = self._sheet, self._sheet.cell_at(mention.first)
        (beside, skipped), (over, passed) = self.beside(mention), self.over(mention)
        is_inline = beside.start in cell.words and bool(beside)
        hits = [hit for hit in sheet.hits(beside) if hit.meaning not in _VAGUE]
        nearest = sorted({hit.meaning for hit in hits if hit.stop >= beside.stop - 2})
        following = range(mention.stop, min(cell.words.stop, mention.stop + 4))
        is_headed = (
            not is_inline
            and not passed
            and not any(word[0].isdigit() for word in sheet.prose.words[over.start : over.stop])
        )
        over_cues = sorted(sheet.cues(over) - _VAGUE)
        return [
            "bias",
            *described(sheet, "far" if skipped else "beside", beside),
            f"nearest {' '.join(nearest)} {bool(skipped)}",
            *(f"near {cue} {is_inline}" for cue in nearest if not skipped),
            f"w last {plain(sheet.prose.word(beside.stop - 1))} {bool(skipped)}",
            f"inline {is_inline} {step(len(cell.words) - (mention.stop - mention.first))}",
            f"mark {shape(sheet.prose.word(mention.first - 1)) if mention.first > cell.words.start else ''}",
            *(described(sheet, "over", over) if is_headed else (f"higher {cue} {bool(passed)}" for cue in over_cues)),
            *(f"over {cue} unlabelled" for cue in over_cues if is_headed and (skipped or not hits)),
            *(f"then {cue}" for cue in sheet.cues(following)),
            f"w then {plain(sheet.prose.word(mention.stop)) if following else ''}",
            *placed(sheet, cell),
        ]


def placed(sheet: Sheet, cell: Cell) -> Iterable[str]:
    page = cell.page
    where = (
        "only"
        if len(sheet.pages) == 1
        else "first"
        if page is sheet.pages[0]
        else "last"
        if page is sheet.pages[-1]
        else ""
    )
    depth = min(7, int(8 * cell.top / page.height))
    return (
        f"page {where}",
        f"depth {depth} {where in ('only', 'first')}",
        f"across {min(3, int(4 * cell.left / page.width))} {min(depth, 3)}",
        f"size {size_of(sheet, cell)}",
        f"bold {cell.bold}",
    )


def size_of(sheet: Sheet, cell: Cell) -> int:
    return sum(cell.size > bound * sheet.usual_size for bound in (0.85, 1.1, 1.35, 1.9))
