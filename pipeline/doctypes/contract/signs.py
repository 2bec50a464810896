"""What calibration may know of each field beside the reader's own chance: the document, and the other fields."""

from collections.abc import Mapping, Sequence

from pagemill.pipeline.doctypes.contract import front
from pagemill.pipeline.doctypes.contract.title import title_signs
from pagemill.pipeline.extraction.choosing import Choice, true_signs
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.text.amounts import amounts_in
from pagemill.pipeline.text.prose import Prose
from pagemill.pipeline.types.record import Field, Fields, Issue

LONG = 9000  # words
SHORT = 1200
# The field whose outcome says most about each of these.
_COMPANIONS = {
    "agreement_date": "effective_date",
    "effective_date": "agreement_date",
    "expiration_date": "term",
    "term": "expiration_date",
    "renewal_term": "renewal_notice",
    "renewal_notice": "renewal_term",
}


def signs_of(
    source: Source, fields: Fields, choices: Mapping[str, Choice], issues: Sequence[Issue]
) -> dict[str, list[str]]:
    common = true_signs(
        {
            "not English": source.languages[:1] != ("en",),
            "long": len(source.prose.words) > LONG,
            "short": len(source.prose.words) < SHORT,
            "amendment": front.is_amendment(source),
        }
    )
    signs = {name: common + [issue.code for issue in issues if issue.field == name] for name in fields}
    for name, choice in choices.items():
        if fields[name] is not choice.field:
            signs[name].append("by wording")
        if companion := _COMPANIONS.get(name):
            signs[name].append(f"{companion} {fields[companion].status}")
    of_the_end = _of_the_end(source, choices["expiration_date"], choices["term"])
    for name in ("term", "expiration_date"):
        signs[name] += of_the_end
    signs["liability_cap"] += _of_the_cap(source, fields["liability_cap"])
    signs["title"] += title_signs(source)
    return signs


def _of_the_end(source: Source, end: Choice, term: Choice) -> set[str]:
    mention = end.mention or term.mention
    if mention is None:
        return set()
    return source.sentence_concepts(mention.first) & {"whichever", "secret"}


def _of_the_cap(source: Source, cap: Field) -> list[str]:
    """A formula speaks of fees that were paid, and holds no sum."""
    if not isinstance(cap.value, dict) or "formula" not in cap.value:
        return []
    formula = Prose(str(cap.value["formula"]), source.prose.lexicon)
    concepts = formula.concepts(0, len(formula.words))
    return true_signs(
        {
            "holds a sum": amounts_in(formula),
            "speaks of fees": concepts & {"price", "pay"},
            "speaks of a total": "total" in concepts,
        }
    )
