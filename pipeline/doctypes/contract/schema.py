"""A contract's fields."""

from pagemill.pipeline.extraction.field_spec import built_in

FIELDS = {
    "title": built_in("text", "the title of the agreement"),
    "parties": built_in("other", "the parties to the agreement", required=True),
    "agreement_date": built_in("date", "the date on which the agreement was made or signed", critical=True),
    "effective_date": built_in("date", "the date on which the agreement takes effect", critical=True),
    "expiration_date": built_in("date", "the date on which the initial term expires", critical=True),
    "term": built_in("duration", "the length of the agreement's initial term", critical=True),
    "auto_renews": built_in("other", "whether it renews unless someone stops it", critical=True),
    "renewal_term": built_in("duration", "the length of each renewal", critical=True),
    "renewal_notice": built_in("duration", "the notice needed to stop a renewal", critical=True),
    "notice_anchor": built_in("other", "the days for which alone notice may be given, such as quarter ends"),
    "notice_deadline": built_in("date", "the last day to give notice against a renewal"),
    "convenience_notice": built_in("duration", "the notice needed to end it without cause"),
    "cure_period": built_in("duration", "the time allowed to cure a material breach"),
    "signed": built_in("other", "whether it is signed or a draft"),
    "liability_cap": built_in("money", "the sum to which liability is limited"),
    "governing_law": built_in("place", "the place whose law governs the agreement", critical=True),
    "contract_value": built_in("money", "the total price of the contract", critical=True),
    "payment_terms": built_in("duration", "the time allowed to pay an invoice"),
    "belongs_to": built_in("other", "the agreement that this amends or is attached to"),
    "extension": built_in("duration", "the time that an amendment adds to the term"),
    "termination": built_in("other", "the rights to terminate"),
    "obligations": built_in("other", "who must do what"),
    "clauses": built_in("other", "clauses by type"),
}
