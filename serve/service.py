"""What the routes work with."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pagemill.cluster.pools import Pools
from pagemill.pipeline.doctypes.own.schema_files import load_schema
from pagemill.pipeline.doctypes.registry import schema_names
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.jobs.tasks import WorkerConfig
from pagemill.pipeline.store.database import Storage
from pagemill.pipeline.types.errors import UsageError
from pagemill.serve.dispatcher import Dispatcher
from pagemill.serve.pictures import Pictures


class Service:
    """`ask` calls a method of a deployment, both by name."""

    def __init__(
        self, config: WorkerConfig, storage: Storage, new_pools: Callable[[], Pools], ask: Callable[..., Any]
    ) -> None:
        self.config = config
        self.settings = config.settings
        self.storage = storage
        self.ask = ask
        self._schemas = schemas_of(config)
        self.dispatcher = Dispatcher(config, storage, new_pools)
        self.pictures = Pictures(config.settings)

    def schema(self, name: str) -> Schema:
        """A caller may name a schema, but never a file."""
        if name.lower() not in self._schemas:
            raise UsageError("unknown_schema", f"The document family must be one of {', '.join(self._schemas)}.")
        return self._schemas[name.lower()]

    def kinds(self) -> list[str]:
        """Those that a reviewer may give a document."""
        return [name for name, schema in self._schemas.items() if not schema.choices]


def schemas_of(config: WorkerConfig) -> dict[str, Schema]:
    named: list[str | Path] = [*schema_names(), *config.settings.service.schemas]
    return {schema.name.lower(): schema for schema in (load_schema(one, config.settings.policy) for one in named)}
