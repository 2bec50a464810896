"""A list of parties is whole only when it accounts for the names in the preamble and in the signature blocks."""

from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz

from pagemill.pipeline.doctypes.contract.name_kinds import kind_of_name
from pagemill.pipeline.extraction.source import Source, cached_per_source
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.types.record import Issue

PREAMBLE_WITHIN = 500  # words of the start
PREAMBLE_WORDS = 160
ABOVE_SIGNATURE = 14  # words
SAME_NAME = 90  # of 100


def party_issues(source: Source, parties: Sequence[str]) -> Iterator[Issue]:
    keys = [name_key(name) for name in parties]
    for place, names in (("preamble", in_preamble(source)), ("signature blocks", at_signatures(source))):
        for name in names:
            if not _is_accounted_for(source, name, keys):
                yield _incomplete(f"“{name.value}” stands in the {place}, but is not listed as a party.")
                return
    if len(parties) == 1 and not is_standard_terms(source.prose):
        yield _incomplete("Only one party was found.")


def is_standard_terms(prose: Prose) -> bool:
    """They name one party, and leave the other open."""
    return "standard_terms" in prose.concepts(0, 40)


def _incomplete(message: str) -> Issue:
    return Issue(code="parties_incomplete", field="parties", message=message)


def _is_accounted_for(source: Source, name: Mention, keys: Sequence[str]) -> bool:
    """Candidates are cut in several ways, so one that overlaps a party's name is that party."""
    cuts = [other for other in source.mentions("names") if other.first < name.stop and name.first < other.stop]
    return any(fuzz.ratio(name_key(str(cut.value)), key) >= SAME_NAME for cut in cuts for key in keys)


@cached_per_source
def in_preamble(source: Source) -> list[Mention]:
    """The names that open an item of "between A, a Texas corporation (the "Seller"), and B"."""
    prose = source.prose
    for hit in prose.hits(0, PREAMBLE_WITHIN):
        if hit.meaning == "between" and prose.concepts(hit.first - 40, hit.first) & {"agreement", "made"}:
            stop = min(prose.sentence_at(hit.first).stop, hit.stop + PREAMBLE_WORDS)
            return [
                name
                for name in source.mentions("names", range(hit.stop, stop))
                if _opens_an_item(prose, name.first) and (_is_firm(prose, name) or _is_person(prose, name))
            ]
    return []


@cached_per_source
def at_signatures(source: Source) -> list[Mention]:
    """The firms that stand above a line to sign on, and the people who sign for nobody else."""
    prose = source.prose
    signatories = []
    for hit in prose.hits(0, len(prose.words)):
        if hit.meaning == "signs_for" and prose.is_capitalised(hit.first):
            above = source.mentions("names", range(hit.first - ABOVE_SIGNATURE, hit.stop + 3))
            signatories += [name for name in above if _is_firm(prose, name)]
        elif hit.meaning == "signed" and not _signs_for_another(prose, hit.first):
            after = source.mentions("names", range(hit.stop, hit.stop + 1))
            signatories += [name for name in after if _is_person(prose, name)]
    return signatories


def _opens_an_item(prose: Prose, index: int) -> bool:
    before = index - 1
    if prose.word(before) in prose.lexicon.articles | prose.lexicon.honorifics:
        before -= 1
    if prose.word(before) in (",", ":"):
        before -= 1
    return prose.word(before) in (")", ";") or bool(prose.concepts(before, before + 1) & {"between", "also"})


def _signs_for_another(prose: Prose, mark: int) -> bool:
    return "signs_for" in prose.concepts(mark - 4, mark) or "office" in prose.concepts(mark, mark + 24)


def _is_firm(prose: Prose, name: Mention) -> bool:
    """Not one that is introduced as another's parent, and not "the Company" or "a limited liability company"."""
    if kind_of_name(prose, name) != "firm" or not prose.is_capitalised(name.first):
        return False
    if prose.word(name.stop - 2) in prose.lexicon.articles or "office" in prose.concepts(name.first, name.stop):
        return False
    return not prose.concepts(name.first - 4, name.first) & {"affiliate", "organised", "seat"}


def _is_person(prose: Prose, name: Mention) -> bool:
    return kind_of_name(prose, name) == "person" and name.stop - name.first > 1
