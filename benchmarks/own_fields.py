"""How often a user's field is right when cue phrases find it: `python -m benchmarks.own_fields STORE SET...`.

Labelled fields of real documents stand in for users' own, each with the cues that one would write at first try.
The sets' files have been ingested into STORE.
"""

import sys
from collections import defaultdict
from pathlib import Path

from pagemill.pipeline.evaluation.labelled import labelled_documents
from pagemill.pipeline.extraction.cued_fields import CONFIDENCE, cued_field
from pagemill.pipeline.extraction.field_spec import FieldSpec
from pagemill.pipeline.extraction.references import Dossier
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.text.matching import comparable

FIELDS = {
    "effective_date": FieldSpec(type="date", near=("effective date", "effective as of")),
    "governing_law": FieldSpec(type="place", near=("governed by", "governing law")),
    "term": FieldSpec(type="duration", near=("initial term", "term of this agreement")),
    "cure_period": FieldSpec(type="duration", near=("cure*", "remedied")),
    "convenience_notice": FieldSpec(type="duration", near=("without cause", "for convenience", "for any reason")),
    "invoice_number": FieldSpec(
        type="text",
        near=("invoice no", "invoice number", "rechnungsnummer", "rechnungs-nr", "facture n°", "factura nº"),
    ),
    "invoice_date": FieldSpec(type="date", near=("invoice date", "rechnungsdatum", "date de facture", "fecha")),
    "due_date": FieldSpec(type="date", near=("due date", "fällig*", "échéance", "vencimiento")),
    "po_number": FieldSpec(type="text", near=("po number", "order number", "bestellnummer", "votre référence")),
}


def main(store: Path, *sets: Path) -> None:
    ways = {confidence: way for way, confidence in CONFIDENCE.items()}
    outcomes = defaultdict(list)
    for read, row, _ in labelled_documents(sets, store):
        dossier = Dossier(Source(read))
        for name in FIELDS.keys() & row["fields"].keys():
            field = cued_field(dossier, FIELDS[name])
            if field.confidence is not None:
                given = [] if field.value is None else [comparable(name, field.value)]
                outcomes[ways[field.confidence]].append(given == [comparable(name, one) for one in row["fields"][name]])
    for way, right in outcomes.items():
        print(f"{way}: {sum(right)} of {len(right)} right")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
