"""Short ways to fill a store and to review what is in it, with a gate that holds nothing for doubt alone."""

import pagemill
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.database import open_storage


def lenient(**settings):
    return pagemill.Settings(**{"policy": {"max_error": 1}} | settings)


def ingest(inputs, store, **options):
    return pagemill.ingest(inputs, store, **{"settings": lenient()} | options)


def catalog_of(store, tenant="default"):
    return Catalog(open_storage(store, pagemill.Settings(), create=False, pooled=False), tenant)


def records(store, **options):
    return list(pagemill.Store(store, **options).records(everything=True))


def review(store, name, **request):
    return pagemill.Store(store, reviewer="ada").review(name, **request)


def misquoted(store):
    """Evidence of current records that does not stand at its offsets on the current pages."""
    opened = pagemill.Store(store)
    texts = {(page["document_id"], page["page"]): page["text"] for page in opened.pages()}
    fields = [field for record in opened.records(everything=True) for field in record.fields.values()]
    pieces = [piece for field in fields for piece in field.evidence]
    assert pieces
    return [one for one in pieces if texts[one.document_id, one.page][slice(*one.offsets)] != one.quotation]
