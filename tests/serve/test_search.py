"""Ranking, paging, quotation marks and broken words, on both databases."""

import uuid

import pytest

from examples.make import typeset
from pagemill.pipeline.store import search
from tests.documents import from_text, joined, page_with
from tests.serve.conftest import User

PHRASES = [
    "The “Confidential Information” stays secret.",
    "Die Kündigungs-",
    "frist beträgt drei Monate, mit einer opt-",
    "out clause. Le « délai de préavis » est court.",
]


@pytest.fixture(scope="module")
def reader(api):
    """The best page for each search is the oldest, and behind it lie more than are scored."""
    user = User(api, uuid.uuid4().hex)
    best = joined(from_text("Royalty: each royalty is a royalty due. " * 2), from_text("A ledger, a ledger due."))
    user.upload(best, name="best.pdf", document_family="none")
    others = joined(*(page_with([f"Item {number} names a royalty due and a ledger."]).parent for number in range(24)))
    user.upload(others, name="others.pdf", document_family="none")
    user.upload(typeset("<br>".join(PHRASES)), name="phrases.pdf", document_family="none")
    return user


@pytest.fixture
def few_scored(monkeypatch):
    monkeypatch.setattr(search, "SCORED", 3)


def places(hits):
    return [(hit["name"], hit["page"]) for hit in hits]


@pytest.mark.parametrize(("query", "page"), [("royalty", 1), ("ROYALTY due", 1), ("ledger", 2), ("due ledger", 2)])
def test_the_best_page_comes_first_however_many_newer_ones_match(reader, few_scored, query, page):
    assert places(reader.get("/search", q=query))[0] == ("best.pdf", page)


def test_pages_of_hits_hold_each_once_and_come_with_a_count(reader, few_scored):
    answers = [
        reader.call("GET", "/search", params={"q": "royalty", "limit": 7, "offset": at}) for at in range(0, 28, 7)
    ]
    found = [place for answer in answers for place in places(answer.json())]

    assert len(found) == len(set(found)) == 25
    assert {(answer.headers["X-Total-Count"], answer.headers["X-Total-Exact"]) for answer in answers} == {
        ("25", "true")
    }


def test_a_count_that_was_cut_short_says_so_and_paging_goes_on_past_it(reader, few_scored, monkeypatch):
    monkeypatch.setattr(search, "COUNTED", 5)
    first = reader.call("GET", "/search", params={"q": "royalty", "limit": 2})
    paged = [
        place for at in range(0, 26, 2) for place in places(reader.get("/search", q="royalty", limit=2, offset=at))
    ]

    assert first.headers["X-Total-Exact"] == "false"
    assert paged == places(reader.get("/search", q="royalty", limit=100))


@pytest.mark.parametrize("marks", ['""', "“”", "„“", "«»", "»«", "‘’", "‹›"])
def test_any_quotation_marks_make_a_phrase(reader, marks):
    def found(words):
        return len(reader.get("/search", q=f"{marks[0]} {words} {marks[1]}"))

    assert [found("the confidential information stays"), found("information confidential")] == [1, 0]


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("confidential", ["Confidential"]),
        ("delai", ["délai"]),
        ("pre\u0301avis", ["préavis"]),
        ("Kündigungsfrist", ["Kündigungs- frist"]),
        ('"die kündigungsfrist beträgt"', ["Die Kündigungs- frist beträgt"]),
        ('"opt-out clause"', ["opt- out clause"]),
    ],
)
def test_words_in_quotation_marks_or_broken_across_lines_are_found_and_marked(reader, query, marked):
    (hit,) = reader.get("/search", q=query)
    words = reader.get(f"/documents/{hit['document_id']}/pages/1")["words"]
    boxed = [word["text"] for word in words if word["bbox"] in hit["boxes"]]

    assert [hit["passage"][start:end] for start, end in hit["highlights"]] == marked
    assert [word.strip("“.") for word in boxed] == marked[0].split()


def test_filters_alone_are_paged_and_counted_too(reader):
    answer = reader.call("GET", "/search", params={"kind": "none", "limit": 2, "offset": 2})

    assert (places(answer.json()), answer.headers["X-Total-Count"]) == ([("phrases.pdf", None)], "3")
