"""The words around a name that show it to be a party's: those that announce it, describe it or sign for it."""

from pagemill.pipeline.text.prose import Prose, starts_line
from pagemill.pipeline.text.words import Hit

# In words:
HEAD = 150
OPENING = 400
FRONT_MATTER = 12_000  # a credit agreement's cover and table of contents
AROUND_SIGNATURE = 26
SIGNATURE_LINE = 16

MOST_SIGNATURES = 600
LITTLE_WORD = 3  # letters
_MARKS_OF_SIGNING = ("signs_for", "signed", "signer")
_DESCRIPTIONS = frozenset({"called", "organised", "seat", "represented", "capital", "personally", "trade_name"})


def concepts_leading_to(prose: Prose, first: int) -> set[str]:
    """Those that end right before a name, or before its article or a colon."""
    start = first
    while start > first - 2 and (prose.word(start - 1) in prose.lexicon.articles or prose.word(start - 1) in ".,:'\""):
        start -= 1
    return {hit.meaning for hit in prose.hits(start - 5, first) if start <= hit.stop <= first}


def announces_parties(prose: Prose, between: Hit) -> bool:
    """An early "between" may, and so may a later one in a sentence like "This Agreement is made between"."""
    if between.first < 2 * OPENING:
        return True
    lead = prose.concepts(between.first - 40, between.first)
    if between.first >= FRONT_MATTER or not {"agreement", "made"} <= lead:
        return False
    return "this" in lead or _opens_with_title(prose, between.first)


def _opens_with_title(prose: Prose, index: int) -> bool:
    """As "CREDIT AGREEMENT dated as of" does."""
    start = prose.paragraph_around(index).start
    return prose.printed(start, start + 1).isupper() and "agreement" in prose.concepts(start, start + 8)


def is_described(prose: Prose, stop: int) -> bool:
    """Whether a name that ends there is followed by ", a Texas corporation", a short name in brackets, or the like."""
    lexicon = prose.lexicon
    after = prose.past(stop, (",", "-"))
    word = prose.word(after)
    if word == "(":
        is_acronym = prose.word(after + 2) == ")" and prose.printed(after, after + 2).isupper()
        return is_acronym or '"' in prose.words[after : after + 8] or "called" in prose.concepts(after, after + 4)
    if not word.isalpha():
        return False
    if after == stop and prose.is_capitalised(after) and not starts_line(prose, after):
        return not prose.concepts(after, after + 1).isdisjoint(("called", "represented"))
    if lexicon.main.title_case_names:
        if word in lexicon.articles and word not in lexicon.function_words:
            return True
        if word in lexicon.name_joiners and prose.word(after + 1).isdigit():
            return "also" not in prose.concepts(after, after + 1)  # "of 4 Mill Lane"
        if word in lexicon.function_words and "affiliate" in prose.concepts(after, after + 5):
            return True
    cue = next((hit for hit in prose.hits(after, after + 3) if hit.meaning in _DESCRIPTIONS), None)
    if cue is None:
        return False
    skipped = range(after, cue.first)
    return all(not prose.is_capitalised(index) or len(prose.words[index]) <= LITTLE_WORD for index in skipped)


def follows_initial(prose: Prose, index: int) -> bool:
    """As the "S.A." in "U.S.A." does, which is no legal form."""
    letter = prose.word(index - 2)
    return len(letter) == 1 and letter.isalpha() and not prose.gap_before(index)


def marks_of_signing(prose: Prose) -> list[Hit]:
    """Each "By:", "/s/" or "Für die" that is no part of a running sentence, in order."""
    hits = sorted(hit for concept in _MARKS_OF_SIGNING for hit in prose.hits_of(concept))
    return [hit for hit in hits if _marks_signing(prose, hit)][:MOST_SIGNATURES]


def _marks_signing(prose: Prose, hit: Hit) -> bool:
    if hit.meaning == "signed":
        return True
    if prose.word(hit.stop - 1) == ":":
        return prose.is_capitalised(hit.first)
    if not (prose.is_capitalised(hit.first) or starts_line(prose, hit.first)):
        return False
    if hit.meaning == "signer":
        return starts_line(prose, hit.stop) or not prose.word(hit.stop).isalpha()  # not "Signature page follows"
    stop = prose.paragraph_around(hit.first).stop
    following = range(hit.stop, hit.stop + SIGNATURE_LINE)
    return stop in following or any(starts_line(prose, index) for index in following)
