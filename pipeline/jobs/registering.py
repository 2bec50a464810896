"""Enter in the catalog the documents that inputs turn out to be, with where they came from."""

from collections.abc import Sequence

from pagemill.pipeline.intake.inputs import name_in
from pagemill.pipeline.jobs.publishing import entry_for
from pagemill.pipeline.jobs.states import Event
from pagemill.pipeline.jobs.steps import Batch
from pagemill.pipeline.store.entries import Arrival, DocumentEntry, Input
from pagemill.pipeline.store.removal import forget_rejections, uris_of_rejections
from pagemill.pipeline.types.document import Document


def register(batch: Batch, found: Sequence[tuple[Input, Document]]) -> list[DocumentEntry]:
    """Each input's document, its arrival and its links, unless an earlier run of the job has entered them."""
    tx = batch.tx
    given = tx.documents.find_all([job_input.document for job_input, _ in found if job_input.document])
    new = [document for job_input, document in found if not job_input.document]
    by_file = tx.documents.get_or_add_all(new, batch.tenant, batch.batch_at)
    entries = []
    identified = []
    for job_input, document in found:
        if job_input.document:
            entries.append(given[job_input.document.key])
        else:
            entries.append(by_file[document.file_key])
            identified.append(job_input._replace(document=entries[-1].document))
        add_links(batch, job_input, entries[-1].document)
    tx.documents.add_arrivals([Arrival.of(job_input) for job_input in tx.queue.claim(identified)])
    return entries


def add_links(batch: Batch, job_input: Input, document: Document) -> None:
    for link in job_input.links:
        batch.tx.require_tenant_lock()
        batch.tx.documents.add_link(document, link)
        batch.linker.changed.add(document.document_id)


def replace_rejections(batch: Batch, arrived: dict[str, Document]) -> None:
    """By URI. A file that could not be read the last time has one record, which is the new one."""
    tx = batch.tx
    for uri in sorted(uris_of_rejections(tx, batch.tenant, arrived)):
        for shared, other_uri in forget_rejections(tx, batch.files, batch.tenant, uri, arrived[uri]):
            renamed = shared._replace(name=name_in(other_uri))
            record = tx.documents.record(shared).model_copy(update={"name": renamed.name})
            before = tx.documents.get(shared).record
            batch.linker.publish(Event.REJECT, entry_for(renamed, record), before, name=renamed.name)
