"""Whether a list of parties accounts for the names in the preamble and in the signature blocks."""

from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz

from pagemill.pipeline.doctypes.contract.parties.name_kinds import names_of
from pagemill.pipeline.doctypes.contract.parties.preamble import preamble_of
from pagemill.pipeline.doctypes.contract.parties.signature_blocks import signatures_of
from pagemill.pipeline.extraction.choosing import true_signs
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.text.words import words_of
from pagemill.pipeline.types.record import Issue

SAME_NAME = 88  # of 100
SCHEDULE_LEAD = 14  # words


def party_issues(source: Source, parties: Sequence[str]) -> Iterator[Issue]:
    keys = [name_key(name) for name in parties]
    signed_for = [signer.head.name for signer in signatures_of(source).signers if signer.head.name]
    for name in _left_out(source, signed_for, keys):
        if _is_another_firm(source, name, parties):
            yield _incomplete(f"“{name.value}” stands in the signature blocks, but is not listed as a party.")
            return
    if _points_to_schedule(source):
        yield _incomplete("The preamble points to a schedule for some of the parties.")
    elif len(parties) == 1 and not is_standard_terms(source.prose):
        yield _incomplete("Only one party was found.")


def party_signs(source: Source, parties: Sequence[str]) -> list[str]:
    """For calibration: how far the two parsers, which learn nothing, agree with the rankers."""
    keys = [name_key(name) for name in parties]
    listed = _in_preamble(source)
    signing = signatures_of(source).signatories
    spelt = names_of(source).keys
    all_sign = {spelt[name] for name in signing} >= set(keys)
    return true_signs(
        {
            "all sign": all_sign,
            "the preamble agrees and all sign": all_sign and {spelt[name] for name in listed} == set(keys),
            "the preamble has more": _left_out(source, listed, keys),
        }
    )


def is_standard_terms(prose: Prose) -> bool:
    """They name one party, and leave the other open."""
    return "standard_terms" in prose.concepts(0, 40)


def _incomplete(message: str) -> Issue:
    return Issue(code="parties_incomplete", field="parties", message=message)


def _in_preamble(source: Source) -> list[Mention]:
    return [item.name for item in preamble_of(source)]


def _is_another_firm(source: Source, name: Mention, parties: Sequence[str]) -> bool:
    """Any other name is too often a place, an officer, or a party's name in another spelling."""
    printed = str(name.value)
    looks_whole = printed[0].isupper() and printed.split()[-1][0].isupper() and not any(map(str.isdigit, printed))
    words = words_of(printed)
    is_related = any(words_of(party)[0] in words for party in parties)
    return name in names_of(source).with_form and looks_whole and not is_related


def _points_to_schedule(source: Source) -> bool:
    """As "between Acme Inc. and each of the funds listed on Schedule A" does."""
    prose = source.prose
    for item in preamble_of(source)[:1]:
        sentence = prose.sentence_at(item.name.first)
        cues = [hit.first for hit in prose.hits(sentence.start, sentence.stop) if hit.meaning == "between"]
        for index in range(min(cues, default=sentence.stop), sentence.stop):
            if prose.words[index] in prose.lexicon.exhibit_words:
                lead = prose.concepts(index - SCHEDULE_LEAD, index)
                is_in_brackets = prose.words[cues[0] : index].count("(") > prose.words[cues[0] : index].count(")")
                if "seat" not in lead and lead & {"between", "also"} and not is_in_brackets:
                    return True
    return False


def _left_out(source: Source, found: Sequence[Mention], keys: Sequence[str]) -> list[Mention]:
    """Candidates are cut in several ways, so one that overlaps a party's name is that party."""
    names = names_of(source)
    alike = {key for key in set(names.keys.values()) if any(fuzz.ratio(key, own) >= SAME_NAME for own in keys)}
    stems = {names.stems[name] for name, key in names.keys.items() if key in alike and name in names.with_form}
    parties = [name for name, key in names.keys.items() if key in alike or key in stems]
    covered = {index for name in parties for index in range(name.first, name.stop)}
    return [name for name in found if covered.isdisjoint(range(name.first, name.stop))]
