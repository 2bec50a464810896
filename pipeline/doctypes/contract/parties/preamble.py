"""The lists in which a contract introduces names, and which of them gives its own parties."""

from operator import itemgetter
from typing import NamedTuple

from pagemill.pipeline.doctypes.contract.parties.list_items import Item, ItemParser, is_subject_or_object
from pagemill.pipeline.doctypes.contract.parties.name_kinds import names_of
from pagemill.pipeline.extraction.source import Source, cached_per_source
from pagemill.pipeline.text.name_cues import HEAD, OPENING, announces_parties, is_described
from pagemill.pipeline.text.prose import Mention

MOST_LISTS = 12
RECITALS_REACH = 300  # words


class NameList(NamedTuple):
    items: list[Item]
    is_own: bool  # not in the recitals, and not about an earlier agreement
    is_announced: bool  # by "between"
    is_described: bool
    clear_names: int  # those that are described, or are of a known kind

    @property
    def merit(self) -> tuple[bool, int]:
        return self.is_own, min(self.clear_names, 2)


@cached_per_source
def preamble_of(source: Source) -> list[Item]:
    """The first list of two clear names, unless that is a cover page's, which gives way to the full preamble."""
    lists = [found for found in name_lists(source) if len(found.items) > 1 or found.items[0].name.first < 2 * HEAD]
    if not lists:
        return []
    best = max(lists, key=lambda found: found.merit)
    later = [] if best.is_described else lists[lists.index(best) + 1 :]
    return next((found for found in later if _supersedes(source, found, best)), best).items


def _supersedes(source: Source, found: NameList, cover: NameList) -> bool:
    if found.is_described and found.clear_names > 1 and not cover.is_announced:
        return True
    stems = names_of(source).stems
    repeated = {stems[item.name] for item in found.items} & {stems[item.name] for item in cover.items}
    is_as_full = found.is_described or len(found.items) == len(cover.items)
    return bool(repeated) and is_as_full and found.merit == cover.merit


@cached_per_source
def name_lists(source: Source) -> list[NameList]:
    parser = ItemParser(source)
    kinds = names_of(source).kinds
    lists: list[NameList] = []
    reached = 0
    for start, is_announced in _openings(source, parser):
        if start >= reached and len(lists) < MOST_LISTS and (items := parser.items_from(start, is_announced)):
            reached = items[-1].name.stop
            described = [item for item in items if is_described(source.prose, item.name.stop)]
            clear = [item for item in items if item in described or kinds[item.name] != "other"]
            lists.append(NameList(items, _is_own(source, start), is_announced, bool(described), len(clear)))
    return lists


def _openings(source: Source, parser: ItemParser) -> list[tuple[int, bool]]:
    """Where a list may begin, and whether a "between" says so. A letter just starts with a name."""
    names = names_of(source)
    announced = [(cue.stop, True) for cue in source.hits_of("between") if announces_parties(source.prose, cue)]
    early = [names.whole(first) for first in names.cuts if first < OPENING]
    unannounced = [(name.first, False) for name in early if _is_introduced(source, name) and parser.may_be_party(name)]
    return sorted([*announced, *unannounced], key=itemgetter(0))


def _is_introduced(source: Source, name: Mention) -> bool:
    prose = source.prose
    kind = names_of(source).kinds[name]
    before = prose.word(name.first - 1)
    signing = prose.concepts(name.first - 3, name.stop + 1) & {"signed", "signer"}
    is_at_signature = bool(signing) or "signs_for" in prose.concepts(name.stop, name.stop + 1)
    if kind == "other" or before in ("(", "&") or is_at_signature:
        return False
    if is_described(prose, name.stop):
        return True
    if kind == "firm" and before == ":" and name.first < HEAD:  # "Buyer: Acme Ltd."
        return prose.concepts(name.first - 3, name.first).isdisjoint(("signs_for", "represented"))
    if kind == "firm":
        return is_subject_or_object(prose, name)
    opens_sentence = name.first - prose.sentence_at(name.first).start < 2
    is_continued = prose.word(name.stop) == "," or "also" in prose.concepts(name.stop, name.stop + 1)
    return kind == "body" and opens_sentence and is_continued


def _is_own(source: Source, start: int) -> bool:
    prose = source.prose
    recitals = source.hits_of("recital")
    if any(start - RECITALS_REACH < hit.first < start and prose.is_capitalised(hit.first) for hit in recitals):
        return False
    sentence = prose.sentence_at(max(0, start - 1))
    lead = prose.concepts(max(sentence.start, start - 30), start)
    follows_agreement = start > HEAD and "agreement" in prose.concepts(start - 8, start)
    cites_another = "earlier" in lead or (follows_agreement and lead.isdisjoint(("this", "made")))
    return not cites_another
