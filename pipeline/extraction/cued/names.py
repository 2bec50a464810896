"""The company or person that goes with a cue: "Carrier: Birch Freight Ltd", 'Alder LLC (the "Supplier")'."""

from collections.abc import Iterator, Sequence

from pagemill.pipeline.extraction.cued.form import Cued, Form, Label
from pagemill.pipeline.text.field_wording import phrase_at
from pagemill.pipeline.text.proper_names import as_name, name_at, past_legal_form, past_titles, proper_names_in
from pagemill.pipeline.text.prose import Mention, Prose, starts_line
from pagemill.pipeline.text.words import Hit

REACH = 4  # words between a cue and its name
_AFTER_NAME = frozenset(",;(<|")


def cued_names(form: Form, cues: Sequence[Hit]) -> Iterator[Cued]:
    prose = Prose(form.flow.text, form.prose.lexicon)  # in a sentence, a name may wrap
    names = [name for name in proper_names_in(prose) if _is_plainly_a_name(prose, name)]
    for cue in cues:
        label = form.label_at(cue)
        if label and label.is_plain:
            name = _labelled(form.prose, label)
            yield Cued(form, cue, name, name is not None and name.first in label.beside)
        elif label or form.paragraph_at(cue.first).kind == "table":  # "Customer no." labels no name
            has_colon = label is not None and ":" in form.prose.words[cue.stop : label.stop]
            name = _name_in_cell(form.prose, label.beside) if label and has_colon else None
            yield Cued(form, cue, name if name and _is_plainly_a_name(form.prose, name) else None)
        else:
            yield Cued(form, cue, _in_sentence(prose, cue, form.prose.sentence_at(cue.first), names))


def _labelled(prose: Prose, label: Label) -> Mention | None:
    """Beside a heading in a table stands the next heading, and so the name is that below."""
    beside = _name_in_cell(prose, label.beside)
    below = _name_in_cell(prose, label.below)
    if beside and _is_plainly_a_name(prose, beside):
        return beside
    if below and _is_plainly_a_name(prose, below):
        return below
    return beside or below


def _name_in_cell(prose: Prose, cell: range) -> Mention | None:
    """Up to its legal form, or to what follows it, such as an address."""
    if not cell or phrase_at(prose, cell.start, "no_answer", "denied"):
        return None
    first = past_titles(prose, cell.start)
    for stop in range(first + 1, cell.stop + 1):
        if form_stop := past_legal_form(prose, stop):
            return as_name(prose, first, form_stop)
        if stop == cell.stop or _ends_name(prose, first, stop):
            break
    else:
        return None
    name = as_name(prose, first, stop)
    if not _is_written_as_name(prose, name):
        return None
    if stop == first + 1 and prose.word(stop) == "," and cell.stop == stop + 2:  # "Doe, Jane" or "Birch, Leeds"
        return Mention(first, cell.stop, (prose.printed(first, cell.stop), name.value))
    return name


def _ends_name(prose: Prose, first: int, stop: int) -> bool:
    word = prose.words[stop]
    if word == ",":  # but "Alder, Birch & Partners LLP"
        following = name_at(prose, stop + 1)
        return not (following and stop == first + 1 and _has_legal_form(prose, following))
    if word == ".":
        return len(prose.words[stop - 1]) > 2 and bool(prose.gap_before(stop + 1))
    if word[0].isdecimal():  # the number of a house
        return stop > first + 1 and bool(prose.gap_before(stop)) and not past_legal_form(prose, stop + 1)
    is_dash = word == "-" and bool(prose.gap_before(stop))
    opens_label = prose.word(stop + 1) == ":" and not starts_line(prose, stop)
    return word in _AFTER_NAME or word.startswith("_") or is_dash or opens_label


def _is_written_as_name(prose: Prose, name: Mention) -> bool:
    """Not as a sentence, which has several words in small letters."""
    words = [word for word in str(name.value).split() if word[0].isalpha() and not word[-1].isdecimal()]
    small = [word for word in words if word.islower() and word not in prose.lexicon.name_joiners]
    return bool(words) and ":" not in str(name.value) and len(small) < min(2, len(words))


def _in_sentence(prose: Prose, cue: Hit, sentence: range, names: Sequence[Mention]) -> Mention | None:
    before = [name for name in names if name.first in sentence and name.stop <= cue.first]
    if prose.word(cue.first - 1) == '"' or (prose.word(cue.stop) == ")" and before):  # it defines the cue
        firms = [name for name in before if _has_legal_form(prose, name)]
        closed = max((index for index in range(sentence.start, cue.first) if prose.words[index] == ")"), default=0)
        nearest = [name for name in firms if name.stop > closed] or before
        return nearest[-1] if nearest else None
    for index in range(cue.stop, min(cue.stop + REACH + 1, sentence.stop)):
        if prose.words[index] in prose.lexicon.number_joiners:  # "the Supplier and Birch Ltd"
            break
        if (name := name_at(prose, index)) and _is_plainly_a_name(prose, name):
            return name
    if before and cue.first - before[-1].stop <= REACH:
        between = prose.words[before[-1].stop : cue.first]
        return before[-1] if prose.lexicon.number_joiners.isdisjoint(between) else None
    return None


def _is_plainly_a_name(prose: Prose, name: Mention) -> bool:
    """One capitalised word may be any noun, and several after "the" or "a" may be a defined term."""
    before = prose.word(prose.past(name.first - 1, (".",), step=-1))
    if before in prose.lexicon.honorifics:
        return True
    follows_article = before in prose.lexicon.articles and not starts_line(prose, name.first)
    if _has_legal_form(prose, name):
        return not (follows_article and prose.lexicon.main.title_case_names and _is_place(prose, name.first))
    return " " in str(name.value) and not follows_article


def _has_legal_form(prose: Prose, name: Mention) -> bool:
    return any(past_legal_form(prose, index) == name.stop for index in range(name.first + 1, name.stop))


def _is_place(prose: Prose, index: int) -> bool:
    """As in "a Delaware Corporation"."""
    return any(prose.lexicon.places.find(prose.words, index, index + 1))
