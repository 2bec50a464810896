"""One transaction on the catalog, with its operations grouped by what they concern."""

from sqlalchemy import Connection

from pagemill.pipeline.store.batch_history import BatchHistory
from pagemill.pipeline.store.dependents import Dependents
from pagemill.pipeline.store.documents import Documents
from pagemill.pipeline.store.families import Families
from pagemill.pipeline.store.history import StoredHistory
from pagemill.pipeline.store.keys import RecordKeys
from pagemill.pipeline.store.leases import Leases
from pagemill.pipeline.store.order_lists import OrderLists
from pagemill.pipeline.store.outbox import Outbox
from pagemill.pipeline.store.pieces import Pieces
from pagemill.pipeline.store.queue import Queue
from pagemill.pipeline.store.reviews import Reviews
from pagemill.pipeline.store.revisions import Revisions
from pagemill.pipeline.store.sql import locks_only_keys


class TooFewLocksError(Exception):
    """The transaction has come upon records whose keys it has not locked. Run it again, with the tenant's lock."""


class Transaction:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection  # for the store's own modules
        self.documents = Documents(connection)
        self.revisions = Revisions(connection)
        self.families = Families(connection)
        self.dependents = Dependents(connection)
        self.keys = RecordKeys(connection)
        self.leases = Leases(connection)
        self.order_lists = OrderLists(connection)
        self.pieces = Pieces(connection)
        self.queue = Queue(connection)
        self.reviews = Reviews(connection)
        self.outbox = Outbox(connection)

    def history(self, tenant: str, document_id: str = "", with_duplicates: bool = False) -> StoredHistory:
        """The tenant's records but that one. Those that are held as duplicates count only `with_duplicates`."""
        return StoredHistory(self.connection, tenant, document_id, with_duplicates)

    def batch_history(self, tenant: str) -> BatchHistory:
        return BatchHistory(self.connection, tenant)

    def require_tenant_lock(self) -> None:
        """For a step whose reach was not known when the locks were taken."""
        if locks_only_keys(self.connection):
            raise TooFewLocksError
