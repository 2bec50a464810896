"""Names of companies and people anywhere in a document. party_names.py looks only where a contract has its parties."""

from pagemill.pipeline.text.lexicon import words_in_any_language
from pagemill.pipeline.text.name_ends import LONGEST_NAME
from pagemill.pipeline.text.prose import Mention, Prose, starts_line

_INNER_MARKS = frozenset("&-'/+")
_LONGEST_JOINT = 3  # words, as in "de l'"
_LONGEST_SHORT_FORM = 4  # letters


def proper_names_in(prose: Prose) -> list[Mention]:
    """Each run of capitalised words on one line, without its title or article."""
    mentions: list[Mention] = []
    index = 0
    while index < len(prose.words):
        name = name_at(prose, index)
        if name:
            mentions.append(name)
        index = name.stop if name else index + 1
    return mentions


def name_at(prose: Prose, index: int) -> Mention | None:
    first = past_titles(prose, index)
    if not _has_capital(prose, first) or _is_minor(prose, first):
        return None
    stop = first + 1
    while stop < first + LONGEST_NAME:
        if form_stop := past_legal_form(prose, stop):
            return as_name(prose, first, form_stop)
        following = _next_word_of_name(prose, first, stop)
        if following is None:
            break
        stop = following + 1
    return as_name(prose, first, stop)


def as_name(prose: Prose, first: int, stop: int) -> Mention:
    return Mention(first, stop, (prose.printed(first, stop),))


def past_titles(prose: Prose, index: int) -> int:
    """Past "Ms", "Herrn Dr." and the like, unless nothing is left of the line."""
    while prose.word(index) in prose.lexicon.honorifics:
        following = prose.past(index + 1, (".",))
        if starts_line(prose, following) or not prose.gap_before(following):
            break
        index = following
    return index


def past_legal_form(prose: Prose, index: int) -> int | None:
    """Where the legal form ends that follows a name's words at `index`: ", Inc.", "GmbH & Co. KG"."""
    stop = None
    while not starts_line(prose, index):
        first = prose.past(index, (",", "&"))
        form = prose.lexicon.legal_forms.at(prose.words, first)
        if form is None or starts_line(prose, first) or not _is_set_as_form(prose, first, form.stop):
            break
        last = prose.words[form.stop - 1]
        has_period = len(last) == 1 or last in words_in_any_language("firm_abbreviations")
        index = stop = prose.past(form.stop, (".",)) if has_period else form.stop
    return stop


def _is_set_as_form(prose: Prose, first: int, stop: int) -> bool:
    """In small letters, "sa" and "se" are ordinary words. A long form may be inside a name: "Acme Company Stores"."""
    is_long = stop == first + 1 and len(prose.words[first]) > _LONGEST_SHORT_FORM
    if is_long and _has_capital(prose, stop) and not starts_line(prose, stop):
        return False
    return _has_capital(prose, first) or stop > first + 1 or (len(prose.words[first]) > 2 and not is_long)


def _next_word_of_name(prose: Prose, first: int, stop: int) -> int | None:
    """Past any marks and small words that join it to the words so far."""
    for index in range(stop, min(stop + _LONGEST_JOINT + 1, len(prose.words))):
        if starts_line(prose, index):
            return None
        is_attached = prose.words[index].isalnum() and not prose.gap_before(index)
        if is_attached or (_has_capital(prose, index) and not _is_minor(prose, index)):
            opens_label = prose.word(index + 1) == ":"
            return None if opens_label else index
        if not _joins(prose, first, index):
            return None
    return None


def _joins(prose: Prose, first: int, index: int) -> bool:
    """After two words, "and" is likelier to lead to another name."""
    word = prose.words[index]
    if word == ".":
        return len(prose.words[index - 1]) == 1 or not prose.gap_before(index + 1)  # "J. Smith", "Amazon.com"
    if word in prose.lexicon.number_joiners:
        return index == first + 1
    if word in _INNER_MARKS:
        return word in "&+" or not prose.gap_before(index)
    return word in prose.lexicon.name_joiners


def _has_capital(prose: Prose, index: int) -> bool:
    return prose.word(index).isalpha() and not prose.printed(index, index + 1).islower()


def _is_minor(prose: Prose, index: int) -> bool:
    word = prose.words[index]
    is_initial = len(word) == 1 and prose.word(index + 1) == "."
    return not is_initial and (word in prose.lexicon.function_words or word in prose.lexicon.articles)
