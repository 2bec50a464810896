"""The few values of a record that the catalog keeps in columns, so that it can search, sort and compare by them."""

from typing import NamedTuple

from pagemill.pipeline.types.direction import Direction


class Facets(NamedTuple):
    """`amount` has no sign. Names and places are keys, which are equal for two spellings of one."""

    parties: str | None = None
    governing_law: str | None = None
    notice_deadline: str | None = None
    expiration_date: str | None = None
    deadline: str | None = None
    amount: float | None = None
    currency: str | None = None
    vendor: str | None = None
    duplicate_key: str | None = None
    direction: Direction | None = None
    invoice_date: str | None = None
    looks_unpayable: bool = False
    # An agreement's facets are those in force from one of these days to the other. Its `schedule` gives the next.
    terms_since: str | None = None
    terms_until: str | None = None
    term_state: str | None = None
    belongs_to: str | None = None  # the date of the agreement that an amendment or exhibit names
    schedule: str | None = None
