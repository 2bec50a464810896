"""One transaction on the catalog, with its operations grouped by what they concern."""

from sqlalchemy import Connection

from pagemill.pipeline.store.dependents import Dependents
from pagemill.pipeline.store.documents import Documents
from pagemill.pipeline.store.families import Families
from pagemill.pipeline.store.history import StoredHistory
from pagemill.pipeline.store.keys import RecordKeys
from pagemill.pipeline.store.order_lists import OrderLists
from pagemill.pipeline.store.outbox import Outbox
from pagemill.pipeline.store.queue import Queue
from pagemill.pipeline.store.reviews import Reviews


class Transaction:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.documents = Documents(connection)
        self.families = Families(connection)
        self.dependents = Dependents(connection)
        self.keys = RecordKeys(connection)
        self.order_lists = OrderLists(connection)
        self.queue = Queue(connection)
        self.reviews = Reviews(connection)
        self.outbox = Outbox(connection)

    def history(self, tenant: str, document_id: str = "", with_duplicates: bool = False) -> StoredHistory:
        """The tenant's records but that one. Those that are held as duplicates count only `with_duplicates`."""
        return StoredHistory(self._connection, tenant, document_id, with_duplicates)
