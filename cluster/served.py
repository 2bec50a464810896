"""A driver's workers as the Ray Serve deployments of a running service."""

import threading
from functools import partial
from typing import Any

from ray import serve
from ray.exceptions import ActorDiedError, ActorUnavailableError
from ray.serve.exceptions import RayServeException

from pagemill.cluster.capacity import PoolSizes
from pagemill.cluster.pools import Pools
from pagemill.cluster.task_queue import ALL_LANES, Appetite, Lane
from pagemill.pipeline.jobs.tasks import Failed, Receipt, WorkerConfig
from pagemill.pipeline.types.errors import UsageError

APPLICATION = "pagemill"
EXTRACTION = "extraction"
OCR = "ocr"
BATCH_SECONDS = 0.2  # short, since another tenant's upload may have to wait for one
MAX_CALLS = 128  # at once, to one deployment
_NATIVE_LANES = (Lane.EXTRACT, Lane.READ, Lane.ADMIT)


def _result_settings(config: WorkerConfig, tenant: str) -> tuple[object, ...]:
    return config.store, config.vendors(tenant), config.settings.policy, config.settings.careful_weights


class ServedPools(Pools):
    """`handles` are by deployment. The replicas let uploads go ahead of a job that `is_bulk`."""

    def __init__(self, handles: dict[str, Any], config: WorkerConfig, sizes: PoolSizes, is_bulk: bool = False) -> None:
        super().__init__(sizes.cpu.workers + sizes.gpu.workers, BATCH_SECONDS)
        self._is_bulk = is_bulk
        self._stop = threading.Event()
        replicas = sizes.cpu.workers
        if sizes.gpu.workers:
            self._call(handles[EXTRACTION], replicas, Appetite(ALL_LANES, replicas, BATCH_SECONDS))
            self._call(handles[OCR], sizes.gpu.workers, Appetite.of_gpu(config.settings.rates))
        else:
            self._call(handles[EXTRACTION], replicas, Appetite(_NATIVE_LANES, replicas, BATCH_SECONDS))
            self._call(handles[OCR], replicas, Appetite([Lane.SCAN], replicas, BATCH_SECONDS))

    @classmethod
    def connect(cls, config: WorkerConfig, sizes: PoolSizes) -> "ServedPools":
        try:
            handles = {name: serve.get_deployment_handle(name, APPLICATION) for name in (EXTRACTION, OCR)}
            service_config: WorkerConfig = handles[EXTRACTION].worker_config.remote().result()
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
        return cls(handles, config, sizes, is_bulk=True)

    def close(self) -> None:
        self._stop.set()
        self.queue.wake()

    def _call(self, handle: Any, replicas: int, appetite: Appetite) -> None:
        """Two calls for each replica, so that it has the next batch at hand."""
        for _ in range(min(2 * replicas, MAX_CALLS)):
            self.start_thread(partial(self._keep_calling, handle, appetite))

    def _keep_calling(self, handle: Any, appetite: Appetite) -> None:
        while batch := self.queue.take(appetite, self._stop):
            try:
                receipts = handle.run.remote(self.tasks_of(batch), 2 * appetite.longest, self._is_bulk).result()
            except (ActorDiedError, ActorUnavailableError):
                receipts = [Receipt(Failed("Its replica died."))] * len(batch)
            self.deliver(batch, receipts)
