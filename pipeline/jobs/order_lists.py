"""Keep the lists of orders that a job or the service was given, so that every later check finds them."""

from pagemill.pipeline.jobs.linking import Linker
from pagemill.pipeline.jobs.tasks import WorkerConfig
from pagemill.pipeline.store.database import Storage


def keep_order_lists(storage: Storage, config: WorkerConfig) -> None:
    """An order that is new or changed bears on stored invoices at once. One that was closed leaves them alone."""
    for tenant, orders in config.order_lists.items():
        with storage.transaction(tenant) as tx:
            linker = Linker(tx, tenant)
            linker.touch(tx.order_lists.replace(tenant, orders))
            linker.recheck()
