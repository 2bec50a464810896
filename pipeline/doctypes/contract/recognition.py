"""Whether a document is a contract. Letters and reports speak of contracts too, but deal with few of their topics."""

from collections.abc import Sequence

from pagemill.pipeline.doctypes.contract.wording.title import title_words
from pagemill.pipeline.extraction.document_type import Likelihood
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.text.words import Hit

OPENING_WORDS = 3000
FIRST_PAGE = 500  # words
HEAD_WORDS = 60
TOP_WORDS = 20
TITLE_LEAD = 4  # words, as "Notice of termination of" has
FEWEST_SELF_REFERENCES = 3  # to "this agreement", against a title that names another writing
SHORTEST_CONTRACT = 40  # words, unless it says whom it is between
# How many topics it takes, by what else shows that it is a contract.
IF_IT_NAMES_A_CONTRACT = 3  # as "this agreement", in the subject of a letter, or in a title that comes late
UNDER_ANOTHER_TITLE = 4  # one that other writings have too: a plan, a release, a certificate
WITHOUT_A_TITLE = 5
AGAINST_ITS_TITLE = 8
TO_OUTWEIGH_PRICES = 4  # on a first page that looks somewhat like an invoice's
MOST_WORDS_TO_A_TERM = 90  # any long text touches on most topics in the end
_NO_TOPICS = ("title", "no_contract")


def likelihood_of_contract(source: Source) -> Likelihood:
    prose = source.prose
    hits = list(prose.lexicon.contract_topics.find(prose.words, 0, OPENING_WORDS))
    title = title_words(source)
    terms = [hit for hit in hits if hit.meaning not in _NO_TOPICS]
    topics = _topics(terms)
    is_a_scrap = len(prose.words) < SHORTEST_CONTRACT and "between" not in prose.concepts(0, SHORTEST_CONTRACT)
    if is_a_scrap or (topics < AGAINST_ITS_TITLE and _is_headed_otherwise(source, hits)):
        return Likelihood.NO
    named = prose.concepts(title.start, title.stop) | {hit.meaning for hit in hits if hit.first in title}
    if not named & {"agreement", "amendment", "title"}:
        return Likelihood.LIKELY if _reads_like_one(source, terms) else Likelihood.NO

    is_a_letter = "salutation" in prose.concepts(0, title.stop + HEAD_WORDS)
    if (is_a_letter or title.start >= HEAD_WORDS) and topics < IF_IT_NAMES_A_CONTRACT:
        return Likelihood.NO
    if title.start < HEAD_WORDS and _topics([hit for hit in terms if hit.first < FIRST_PAGE]) >= TO_OUTWEIGH_PRICES:
        return Likelihood.CERTAIN
    # Under a letterhead, it may be what an invoice is for, or head the terms on its back.
    return Likelihood.LIKELY if title.start < TOP_WORDS or topics >= TO_OUTWEIGH_PRICES else Likelihood.POSSIBLE


def _topics(terms: Sequence[Hit]) -> int:
    return len({hit.meaning for hit in terms})


def _is_headed_otherwise(source: Source, hits: Sequence[Hit]) -> bool:
    """As "Report on the Paris Agreement" and "Kündigung des Mietvertrags" are."""
    prose = source.prose
    title = title_words(source)
    line = prose.paragraph_around(title.start)
    heading = range(max(line.start, title.start - TITLE_LEAD), title.stop + 1) if title else line[:TITLE_LEAD]
    others = [hit for hit in hits if hit.meaning == "no_contract" and hit.first in heading and hit.first in line]
    self_references = sum(hit.meaning == "this_agreement" for hit in prose.hits(0, OPENING_WORDS))
    return bool(others) and self_references < FEWEST_SELF_REFERENCES


def _reads_like_one(source: Source, terms: Sequence[Hit]) -> bool:
    prose = source.prose
    is_dense = min(len(prose.words), OPENING_WORDS) <= MOST_WORDS_TO_A_TERM * len(terms)
    names_itself = "this_agreement" in prose.concepts(0, OPENING_WORDS)
    if not is_dense:
        return _topics(terms) >= WITHOUT_A_TITLE and "agreement" in prose.concepts(0, HEAD_WORDS)
    if names_itself:
        return _topics(terms) >= IF_IT_NAMES_A_CONTRACT
    return _topics(terms) >= (UNDER_ANOTHER_TITLE if title_words(source) else WITHOUT_A_TITLE)
