"""What a language file holds. docs/extending.md says how to write one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

Phrases = Sequence[str]
Table = Mapping[str, Phrases]  # from a meaning to the phrases that have it
Unit = Literal["Y", "M", "W", "D"]


@dataclass(frozen=True, kw_only=True)
class Language:
    """A plain dataclass, since the process that reads pages starts faster without pydantic."""

    __pydantic_config__: ClassVar[dict[str, str]] = {"extra": "forbid"}

    function_words: Phrases  # its commonest words, in small letters and with accents: the language is known by them
    articles: Phrases = ()
    abbreviations: Phrases = ()  # their full stop ends no sentence
    verb_second: bool = False  # the subject may follow the verb, whose other parts close the clause, as in German

    # Layout. Here accents do matter.
    section_words: Phrases = ()
    section_number_suffixes: Phrases = ()  # "Article 1er"
    exhibit_words: Phrases = ()
    number_signs: Phrases = ()  # "Annex No. 2"
    page_words: Phrases = ()
    page_of: Phrases = ()  # "Page 1 of 3"
    signature_cues: Phrases = ()
    caption_words: Phrases = ()  # "Table 3"
    table_note_words: Phrases = ()  # "Source:"
    title_joiners: Phrases = ()  # "Amendment to Lease"
    list_joiners: Phrases = ()  # they end the last item but one of a list: "...; and"
    label_verbs: Phrases = ()  # between a label and its value: "The order number is 4471"

    # Names
    legal_forms: Phrases = ()
    honorifics: Phrases = ()
    name_joiners: Phrases = ()
    name_suffixes: Phrases = ()  # "John Smith, III"
    firm_abbreviations: Phrases = ()  # their full stop is part of a name, and may end the sentence as well
    name_abbreviations: Phrases = ()  # others whose full stop is part of a name
    name_equivalents: Mapping[str, str] = field(default_factory=dict)  # what a word counts as when names are compared
    title_case_names: bool = False  # names capitalise each main word, and open with no article or legal form

    # Numbers
    thousands: Literal[".", ","] = "."  # the other of the two is the decimal mark
    numbers: Mapping[str, int] = field(default_factory=dict)  # also the parts of numbers that are written as one word
    number_pairs: Mapping[str, int] = field(default_factory=dict)  # two words that do not add up: "quatre vingt"
    number_joiners: Phrases = ()
    ordinals: Mapping[str, int] = field(default_factory=dict)
    ordinal_suffixes: Phrases = ()
    percent_words: Phrases = ()

    # Dates
    months: Sequence[Phrases]
    month_first: bool = False  # whether 03/04 may be in March
    date_letters: str = "ymd"  # for year, month and day, as in "YYYY-MM-DD"
    date_fillers: Phrases = ()  # "8th day of May"
    year_leads: Phrases = ()  # they announce a year that stands before its day: "L'an deux mille, le trois mars"

    # Durations
    units: Mapping[Unit, Phrases] = field(default_factory=dict)
    unit_suffixes: Mapping[Unit, Phrases] = field(default_factory=dict)  # joined to their number: "dreimonatig"
    periods: Table = field(default_factory=dict)  # by ISO 8601 duration
    duration_fillers: Phrases = ()  # "three full years"
    working_days: Phrases = ()
    anniversary_words: Phrases = ()  # with one, an ordinal gives a duration: "second anniversary"
    net_words: Phrases = ()  # "net 30" in running text

    # Money
    currencies: Table = field(default_factory=dict)  # by ISO 4217 code, or by a sign that several share
    currency_first: bool = False  # a currency between two figures belongs to the second
    leading_currency_signs: Phrases = ()  # after a figure, they are units of measure
    currencies_before_words: Phrases = ()  # "pesos sesenta mil"
    scale_suffixes: Mapping[str, int] = field(default_factory=dict)  # joined to their figure: "$20MM"
    dollar: str | None = None  # what a bare "$" means
    local_dollar_words: Phrases = ()  # they show that "$" is no US dollar, even where US dollars are named too

    # Contracts
    places: Table = field(default_factory=dict)  # by English name. Babel knows the countries' own names.
    concepts: Table = field(default_factory=dict)
    clause_headings: Table = field(default_factory=dict)
    duties: Table = field(default_factory=dict)  # for roles, obligations and termination; en.toml explains its keys
    # Where the longest phrase wins, one under `plain` hides those inside it: "not limited to".
    title_wording: Table = field(default_factory=dict)  # contract/wording/head_lines.py says what the keys mean
    cap_wording: Table = field(default_factory=dict)  # contract/wording/cap_statements.py does
    value_wording: Table = field(default_factory=dict)  # contract/values/amount_features.py does
    notice_anchors: Table = field(default_factory=dict)  # "zum Quartalsende"; a lone * stands for any word
    contract_topics: Table = field(default_factory=dict)  # a contract is known by how many of them it deals with

    # Invoices
    invoice: Table = field(default_factory=dict)
    invoice_wording: Table = field(default_factory=dict)
    other_titles: Table = field(default_factory=dict)
    other_wording: Table = field(default_factory=dict)
    till_wording: Table = field(default_factory=dict)  # doctypes/invoice/till_roll.py says what the keys mean
    paper_labels: Table = field(default_factory=dict)  # doctypes/forms/paper.py says what the keys mean
    label_weight: float = 1  # of each of its labels, in the vote on an invoice's language
    net_labels: Phrases = ()  # "netto 30" in terms of payment
    total_words: Phrases = ()  # before a negative sum, they hint at a credit note
    leading_credit_marks: Phrases = ()  # "CR 10.00"
    hour_signs: Phrases = ()  # they never mark a credit, though they do in another language
    e_invoice: Mapping[str, str] = field(default_factory=dict)  # the labels on its pages; any that lacks is English

    # Users' own fields
    field_wording: Table = field(default_factory=dict)  # en.toml explains its keys

    # Receipts
    receipt_wording: Table = field(default_factory=dict)  # receipt/wording.py says what the keys mean

    # Stacks
    stack_wording: Table = field(default_factory=dict)

    # Vendor lists
    vendor_columns: Mapping[Literal["name", "currency", "tax_id"], Phrases] = field(default_factory=dict)
    order_columns: Table = field(default_factory=dict)  # for lists of orders; en.toml explains its keys
    placeholders: Phrases = ()  # what people write in a cell that has no value
