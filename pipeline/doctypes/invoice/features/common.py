"""Features of any candidate: its label, and where it stands."""

from bisect import bisect_left
from functools import cache, lru_cache
from itertools import combinations, groupby

from pagemill.pipeline.doctypes.forms.cells import Cell
from pagemill.pipeline.doctypes.forms.labels import Label, Labels
from pagemill.pipeline.doctypes.forms.sheet import Sheet, cached_per_cell
from pagemill.pipeline.extraction.steps import plain, step
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.types.page import Page

SIZE_STEPS = (0.85, 1.1, 1.35, 1.9)  # times the usual type
LONGEST_SHAPE = 7
MOST_PAIRED_CUES = 6
FOLLOWING_WORDS = 4
TITLE_CELLS = 30
_VAGUE_CUES = frozenset({"to", "address", "closing", "position", "salutation"})


def step_from_zero(count: int) -> int:
    """Unlike `step`, it tells the first from the second, and none from one."""
    return step(count + 1)


@lru_cache(4096)
def shape(text: str) -> str:
    """The shape of "RE-2024/17" is "A-0/0"."""
    return "".join([kind for kind, _ in groupby(text, _kind_of_character)])[:LONGEST_SHAPE]


@cache
def _kind_of_character(character: str) -> str:
    if character.isdecimal():
        return "0"
    if character.isalnum():
        return "A" if character.isupper() else "a"
    return character


def context_features(sheet: Sheet, labels: Labels, mention: Mention, with_far_labels: bool = True) -> list[str]:
    """A label is far if other values stand between. Such labels, and the words over it, say nothing of a name."""
    cell = sheet.cell_at(mention.first)
    beside = labels.beside(mention)
    is_inline = labels.is_inline(mention)
    features = ["bias", *_position(sheet, cell), *_nearest_words(sheet, mention, beside, is_inline)]
    if not beside.values_between:
        features += label_features(sheet, "beside", beside.words)
    elif with_far_labels:
        features += label_features(sheet, "far", beside.words)

    if is_inline and not with_far_labels:
        return features
    over = labels.over(mention)
    cues = sheet.cues(over.words) - _VAGUE_CUES
    if is_inline or over.values_between or any(word[0].isdigit() for word in sheet.words_in(over.words)):
        if with_far_labels:
            features += [f"higher {cue} {over.values_between > 0}" for cue in cues]
        return features
    features += label_features(sheet, "over", over.words, with_words=with_far_labels)
    if beside.values_between or sheet.cues(beside.words) <= _VAGUE_CUES:
        features += [f"over {cue} unlabelled" for cue in cues]
    return features


def label_features(sheet: Sheet, side: str, words: range, with_words: bool = True) -> list[str]:
    """A label by its cues, and by its words."""
    texts = list(filter(str.isalpha, sheet.words_in(words)))
    of_cues = _cue_features(side, frozenset(sheet.cues(words)), len(texts))
    return of_cues + [f"w {side} {plain(text)}" for text in texts if with_words]


@lru_cache(4096)
def _cue_features(side: str, all_cues: frozenset[str], word_count: int) -> list[str]:
    """Alone, in pairs and as a whole."""
    cues = sorted(all_cues - _VAGUE_CUES)
    features = [f"{side} is {' '.join(cues)}", f"{side} length {step_from_zero(word_count)} {bool(cues)}"]
    features += [f"{side} has {cue}" for cue in cues]
    features += [f"{side} has {one} {other}" for one, other in combinations(cues[:MOST_PAIRED_CUES], 2)]
    return features


def has_credit_title(sheet: Sheet) -> bool:
    return any(cell in sheet.cells[:TITLE_CELLS] for cell in sheet.cells_opening_with({"credit"}, within=3))


def on_a_credit_note(labels: Labels, mention: Mention) -> list[str]:
    """There, an "invoice number" or an "invoice date" is that of another document."""
    cues = labels.cues(mention)
    return [f"on a credit note {'invoice' in cues} {'credit' in cues}"]


def size_step(sheet: Sheet, cell: Cell) -> int:
    return bisect_left(SIZE_STEPS, cell.size / sheet.usual_size)


def depth_feature(sheet: Sheet, cell: Cell) -> str:
    return f"depth {_eighth_of_page(cell)} {cell.page is sheet.pages[0]}"


def _nearest_words(sheet: Sheet, mention: Mention, label: Label, is_inline: bool) -> list[str]:
    """The end of the label beside a value, and the words around the value in its cell."""
    prose = sheet.prose
    cell = sheet.cell_at(mention.first)
    is_far = label.values_between > 0
    last_cues = {hit.meaning for hit in sheet.hits(label.words) if hit.stop >= label.words.stop - 2}
    nearest = sorted(last_cues - _VAGUE_CUES)
    other_words = len(cell.words) - (mention.stop - mention.first)
    mark = shape(prose.words[mention.first - 1]) if mention.first > cell.words.start else ""
    following = range(mention.stop, min(cell.words.stop, mention.stop + FOLLOWING_WORDS))

    features = [
        f"nearest {' '.join(nearest)} {is_far}",
        f"w last {plain(prose.word(label.words.stop - 1))} {is_far}",
        f"inline {is_inline} {step_from_zero(other_words)}",
        f"mark {mark}",
        f"w then {plain(prose.words[mention.stop]) if following else ''}",
    ]
    if nearest and not is_far:
        features += [f"near {cue} {is_inline}" for cue in nearest]
    if following:
        features += [f"then {cue}" for cue in sheet.cues(following)]
    return features


@cached_per_cell
def _position(sheet: Sheet, cell: Cell) -> list[str]:
    quarter = min(3, int(4 * cell.left / cell.page.width))
    return [
        f"page {_which_page(sheet, cell.page)}",
        depth_feature(sheet, cell),
        f"across {quarter} {min(_eighth_of_page(cell), 3)}",
        f"size {size_step(sheet, cell)}",
        f"bold {cell.bold}",
    ]


def _eighth_of_page(cell: Cell) -> int:
    return min(7, int(8 * cell.top / cell.page.height))


def _which_page(sheet: Sheet, page: Page) -> str:
    if len(sheet.pages) == 1:
        return "only"
    if page is sheet.pages[0]:
        return "first"
    return "last" if page is sheet.pages[-1] else ""
