"""What a contract calls each of its parties: the defined term that its introduction gives it."""

from itertools import chain

from pagemill.pipeline.doctypes.contract.duties.wording import wording_of
from pagemill.pipeline.doctypes.contract.parties.introductions import (
    DESCRIBING,
    DOUBLE_QUOTE,
    LONGEST_TERM,
    end_of_description,
    is_known_role,
    other_mentions,
    terms_in,
)
from pagemill.pipeline.text.prose import Mention, Prose

ROLE_REACH = 110  # words after the name
LABELS_WITHIN = 600  # words of the start. Further on, "Company:" heads a line to sign on.


def role_of(prose: Prose, name: Mention, limit: int) -> str | None:
    """As in: Alder LLC (the "Supplier"); hereinafter Supplier; or, Supplier: Alder LLC. `limit` is the next party."""
    own = range(name.first, name.stop)
    for mention in chain([own], other_mentions(prose, own)):
        stop = min(len(prose.words), mention.stop + ROLE_REACH)
        if mention.stop <= limit:
            stop = min(stop, limit)
        role = _role_after(prose, mention, stop) or _role_before(prose, mention)
        if role:
            return prose.printed(role.start, role.stop)
    return None


def _role_after(prose: Prose, name: range, stop: int) -> range | None:
    description = range(name.stop, end_of_description(prose, name, stop))
    has_moved_on = False  # to a thing, which has a term of its own
    for term, is_marked in terms_in(prose, description):
        role = _trimmed(prose, term)
        if not role or len(role) > LONGEST_TERM:
            continue
        if "means" in prose.concepts(term.stop, term.stop + 3):  # the next entry of a glossary
            return None
        if _is_pronoun(prose, role):
            if is_marked and not _has_better_term(prose, term):
                return role
        elif _is_no_role(prose, role, name):
            has_moved_on |= is_marked
        elif _abbreviates(prose, role, name) or _is_acronym(prose, role, name):
            return role
        elif is_known_role(prose, role):
            return role if not has_moved_on or _only_describes(prose, range(name.stop, role.start)) else None
        elif is_marked and prose.is_capitalised(role.start):
            return role if not has_moved_on and _only_describes(prose, range(name.stop, role.start)) else None
    return None


def _is_pronoun(prose: Prose, term: range) -> bool:
    general = wording_of(prose).parties.at(prose.words, term.stop)
    return general is not None and general.meaning == "party_phrases" and len(term) == 1


def _has_better_term(prose: Prose, pronoun: range) -> bool:
    """As in: ("you" or the "Employee")."""
    following = range(pronoun.stop + 1, min(len(prose.words) - 1, pronoun.stop + 10))
    for index in following:
        if prose.words[index] == ")":
            break
        if prose.words[index] == DOUBLE_QUOTE and prose.is_capitalised(index + 1):
            return prose.words[index + 1] not in wording_of(prose).possessives
    return False


def _only_describes(prose: Prose, between: range) -> bool:
    """Whether the words between a name and a term are few, or say what and where the party is."""
    is_apposition = prose.word(prose.past(between.start, {","})) in prose.lexicon.articles
    return len(between) < 7 or is_apposition or bool(prose.concepts(between.start, between.stop) & DESCRIBING)


def _is_acronym(prose: Prose, term: range, name: range) -> bool:
    """One that stands right after the name, though it may come from its form in another language."""
    if term.start != name.stop + 1:
        return False
    word = prose.printed(term.start, term.stop)
    shares_initial = prose.words[term.start][0] == prose.words[name.start][0]
    return len(term) == 1 and len(word) > 2 and word.isupper() and shares_initial


def _role_before(prose: Prose, name: range) -> range | None:
    """As in: Supplier: Alder LLC; or, "Supplier" means Alder LLC."""
    words = prose.words
    lead = prose.hits(name.start - 5, name.start)
    means = next((hit for hit in lead if hit.meaning == "means" and name.start - hit.stop <= 2), None)
    if means is None and (prose.word(name.start - 1) != ":" or name.start > LABELS_WITHIN):
        return None
    stop = means.first if means else name.start - 1
    stop = prose.past(stop - 1, {":"}, -1) + 1
    if means and prose.word(stop - 1) == DOUBLE_QUOTE:
        quotes = [index for index in range(max(0, stop - LONGEST_TERM - 2), stop - 1) if words[index] == DOUBLE_QUOTE]
        role = _trimmed(prose, range(quotes[-1] + 1, stop - 1)) if quotes else None
        return role if role and prose.is_capitalised(role.start) and not _is_no_role(prose, role, name) else None
    known = wording_of(prose).parties.at(words, stop)
    if known and known.meaning == "roles" and prose.is_capitalised(known.first):
        is_whole = "\n" in prose.gap_before(known.first) or not prose.word(known.first - 1).isalpha()
        return range(known.first, stop) if is_whole or prose.word(known.first - 1) in prose.lexicon.articles else None
    return None


def _trimmed(prose: Prose, term: range) -> range:
    """Without its article, and without the punctuation that American usage puts inside the quotation marks."""
    if len(term) > 1 and prose.words[term.start] in prose.lexicon.articles:
        term = term[1:]
    while term and not prose.words[term.start].isalnum():
        term = term[1:]
    while term and not prose.words[term.stop - 1].isalnum():
        term = term[:-1]
    return term


def _is_no_role(prose: Prose, term: range, name: range) -> bool:
    """A term for both parties, or for a thing."""
    wording = wording_of(prose)
    general = wording.parties.at(prose.words, term.stop)
    if general and general.meaning == "party_words" and len(term) == 1:
        return True
    if is_known_role(prose, term):
        return False
    own = prose.words[name.start : name.stop]
    things = wording.no_role.among(prose.words, term)
    return any(prose.words[hit.first] not in own and hit.first in (term.start, term.stop - 1) for hit in things)


def _abbreviates(prose: Prose, term: range, name: range) -> bool:
    """Its letters stand in the name in order, from the start of one of its words: "DSS", "Alder"."""
    own = prose.words[name.start : name.stop]
    letters = "".join(filter(str.isalnum, "".join(prose.words[term.start : term.stop])))
    for first, word in enumerate(own):
        if word[0] == letters[0]:
            remaining = iter("".join(own[first:]))
            return len(letters) > 1 and all(letter in remaining for letter in letters)
    return False
