"""What the routes work with."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pagemill.cluster.pools import Pools
from pagemill.pipeline.doctypes.own.schema_files import load_schema
from pagemill.pipeline.doctypes.registry import schema_names
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.jobs.tasks import Site
from pagemill.pipeline.store.database import Storage
from pagemill.pipeline.types.errors import UsageError
from pagemill.serve.dispatcher import Dispatcher
from pagemill.serve.pictures import Pictures


class Service:
    """`ask` calls a method of a deployment, both by name."""

    def __init__(self, site: Site, storage: Storage, new_pools: Callable[[], Pools], ask: Callable[..., Any]) -> None:
        self.site, self.settings, self.storage, self.ask = site, site.settings, storage, ask
        self._schemas = schemas_of(site)
        self.dispatcher, self.pictures = Dispatcher(site, storage, new_pools), Pictures(site.settings)

    def schema(self, name: str) -> Schema:
        """A caller may name a schema, but never a file."""
        if name.lower() not in self._schemas:
            raise UsageError("unknown_schema", f"The document family must be one of {', '.join(self._schemas)}.")
        return self._schemas[name.lower()]


def schemas_of(site: Site) -> dict[str, Schema]:
    named: list[str | Path] = [*schema_names(), *site.settings.service.schemas]
    return {schema.name.lower(): schema for schema in (load_schema(one, site.settings.policy) for one in named)}
