"""A document type outside the package: `pip install ./examples/delivery_notes`, and `pagemill ingest` knows it."""

from collections.abc import Iterator

from pagemill.extending import Context, DocumentType, Fields, FieldSpec, Issue, Likelihood, Policy, Source, Vendors


class DeliveryNote(DocumentType):
    name = "delivery_note"
    fields = {
        "note_number": FieldSpec(type="text", near=("note number",), required=True),
        "vendor_name": FieldSpec(type="text", near=("supplier",), required=True),
        "shipped_on": FieldSpec(type="date", near=("shipped",)),
        "received_on": FieldSpec(type="date", near=("received",)),
    }
    max_error = 0.2  # choose yours with `pagemill evaluate`
    is_prose = False

    def recognise(self, source: Source, context: Context) -> Likelihood:
        is_headed = source.prose.words[:2] == ["delivery", "note"]
        return Likelihood.CERTAIN if is_headed else Likelihood.NO

    def check(self, fields: Fields, policy: Policy, vendors: Vendors | None) -> Iterator[Issue]:
        shipped, received = fields["shipped_on"].value, fields["received_on"].value
        if shipped and received and str(received) < str(shipped):
            yield Issue(code="received_before_shipped", field="received_on", message="It came before it was sent.")
