"""A driver's pools as the Ray Serve deployments of a running service."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ray import serve
from ray.exceptions import ActorDiedError, ActorUnavailableError
from ray.serve.exceptions import RayServeException

from pagemill.cluster.capacity import PoolSizes
from pagemill.cluster.pools import Pool, Pools
from pagemill.pipeline.jobs.tasks import BatchResult, Failed, Task, WorkerConfig
from pagemill.pipeline.types.errors import UsageError

APPLICATION = "pagemill"
DEPLOYMENTS = {Pool.CPU: "extraction", Pool.OCR: "ocr"}


def _result_settings(config: WorkerConfig, tenant: str) -> tuple[object, ...]:
    return config.store, config.vendors(tenant), config.settings.policy, config.settings.careful_weights


class ServedPools(Pools):
    def __init__(self, handles: dict[Pool, Any], sizes: PoolSizes) -> None:
        super().__init__()
        self._handles = handles
        self._sizes = {Pool.CPU: sizes.cpu, Pool.OCR: sizes.ocr}
        self._threads = ThreadPoolExecutor(4 * (sizes.cpu.maximum + sizes.ocr.maximum))

    @classmethod
    def connect(cls, config: WorkerConfig, sizes: PoolSizes) -> "ServedPools":
        try:
            handles = {pool: serve.get_deployment_handle(name, APPLICATION) for pool, name in DEPLOYMENTS.items()}
            service_config: WorkerConfig = handles[Pool.CPU].worker_config.remote().result()
        except (KeyError, RayServeException) as error:
            raise UsageError("no_service", "No pagemill service runs on that cluster.") from error
        if _result_settings(service_config, config.tenant) != _result_settings(config, config.tenant):
            raise UsageError(
                "other_service", "The service there has another store, policy, vendor list or OCR than this job."
            )
        if not set(config.settings.tenant(config.tenant).passwords) <= set(
            service_config.settings.tenant(config.tenant).passwords
        ):
            raise UsageError(
                "other_service", f"The service there lacks these passwords for the tenant {config.tenant}."
            )
        return cls(handles, sizes)

    def workers(self, pool: Pool) -> int:
        return self._sizes[pool].maximum

    def submit(self, pool: Pool, batch: list[Task]) -> None:
        self._threads.submit(self._call, pool, batch)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _call(self, pool: Pool, batch: list[Task]) -> None:
        try:
            self._finished.put((pool, self._handles[pool].run.remote(batch).result()))
        except (ActorDiedError, ActorUnavailableError):
            self._finished.put((pool, BatchResult([Failed(task, "Its replica died.") for task in batch])))
        except Exception as error:  # noqa: BLE001 - raised again in the driver's thread
            self._finished.put(error)
