"""The models as Ray Serve deployments. They host the same worker as a bulk job's actors."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from ray import serve

from pagemill.cluster.actors import hide_unclaimed_gpus
from pagemill.cluster.capacity import Machines, Mix, PoolSize, PoolSizes, size_pools
from pagemill.cluster.pools import for_seconds
from pagemill.cluster.served import EXTRACTION, MAX_CALLS, OCR
from pagemill.models.language.protocol import CallError, Messages
from pagemill.pipeline.extraction.deadline import end_process_when_stuck
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.jobs.tasks import Receipt, Task, WorkerConfig
from pagemill.pipeline.reading.isolation import collect_seldom
from pagemill.pipeline.types.logs import LogBuffer, LogLine
from pagemill.pipeline.types.settings import LanguageModel
from pagemill.serve.hosting import ModelWorker
from pagemill.serve.turns import Turns

LANGUAGE_MODEL = "language_model"
USUAL_MIX = Mix(documents=1000, pages=40_000, scan_share=0.4)
CPUS_PER_REPLICA = 0.5  # each core has room for one of either deployment, so whichever has work keeps it busy
ALWAYS_UP = 2  # OCR replicas that stay when there is no work
_QUIET = {"enable_access_log": False, "log_level": "WARNING"}


class _OneAtATime:
    """Models block and are not thread-safe, so they get one thread beside the replica's event loop."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)

    async def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return await asyncio.get_running_loop().run_in_executor(self._thread, function, *arguments)


class Logged(NamedTuple):
    """A replica's answer, with what it logged meanwhile."""

    answer: Any
    logs: list[LogLine]


class ServedModel(NamedTuple):
    handle: Any

    def complete(self, messages: Messages, schema: dict[str, Any]) -> str:
        answer = self.handle.complete.remote((messages, schema)).result()
        if isinstance(answer, CallError):
            raise answer
        return answer


class Replica(_OneAtATime):
    """`beside` are deployments that Serve is to start with this one."""

    def __init__(self, config: WorkerConfig, name: str, language_model: Any, *beside: Any) -> None:
        super().__init__()
        hide_unclaimed_gpus()
        self._turns = Turns()
        self._logs = LogBuffer(config.log_level)
        self._worker = ModelWorker(config, ServedModel(language_model) if language_model else None, shares_scans=True)
        self._worker.warm_up(reads_scans=name == OCR)
        collect_seldom()
        end_process_when_stuck()

    def worker_config(self) -> WorkerConfig:
        return self._worker.config

    async def run(self, batch: list[Task], seconds: float, is_bulk: bool) -> list[Receipt]:
        """One tenant's tasks, or as many of them as it begins within `seconds`."""
        async with self._turns.of(batch[0].tenant, is_bulk):
            first, *others = await self._call(lambda: self._worker.run(batch, for_seconds(seconds)))
        return [first._replace(logs=self._logs.drain()), *others]

    async def words(self, content: bytes, number: int, tenant: str) -> Logged:
        return Logged(await self._call(self._worker.words, content, number, tenant), self._logs.drain())

    async def fields(self, text: str, schema: Schema) -> Logged:
        return Logged(await self._call(self._worker.fields, text, schema), self._logs.drain())


class LanguageReplica(_OneAtATime):
    def __init__(self, settings: LanguageModel) -> None:
        from pagemill.models.language.local import LocalModel

        super().__init__()
        self._model = LocalModel(settings.model, settings.answer_tokens, settings.seconds)

    @serve.batch(max_batch_size=8, batch_wait_timeout_s=0.02)
    async def complete(self, requests: list[tuple[Messages, dict[str, Any]]]) -> list[str | CallError]:
        return await self._call(self._model.complete_all, requests)


def sizes_for(config: WorkerConfig, machines: Machines) -> PoolSizes:
    """A self-hosted language model gets one of several GPUs to itself, and shares the only one."""
    spare = machines.gpus - 1 if hosts_language_model(config) and machines.gpus > 1 else machines.gpus
    sizes = size_pools(machines._replace(gpus=spare), USUAL_MIX, config.settings.rates)
    is_shared = hosts_language_model(config) and machines.gpus == 1
    return sizes._replace(gpu=sizes.gpu._replace(gpus=sizes.gpu.gpus / 2)) if is_shared else sizes


def hosts_language_model(config: WorkerConfig) -> bool:
    return config.settings.language_model.enabled and not config.settings.language_model.url


def models(config: WorkerConfig, machines: Machines) -> Any:
    """The extraction deployment, bound with the others."""
    sizes = sizes_for(config, machines)
    language = None
    if hosts_language_model(config):
        share = {"num_cpus": 0, "num_gpus": min(1, machines.gpus / 2)}
        hosted: Any = serve.deployment(
            LanguageReplica, name=LANGUAGE_MODEL, ray_actor_options=share, max_ongoing_requests=16
        )
        language = hosted.options(logging_config=_QUIET).bind(config.settings.language_model)

    def replicas(name: str, size: PoolSize, always_up: int, *beside: Any) -> Any:
        autoscaling = {
            "min_replicas": min(size.workers, always_up),
            "max_replicas": size.workers,
            "target_ongoing_requests": 2,
            "upscale_delay_s": 5,
        }
        # Calls wait in the replica, which takes them in turns, and not in Serve's router, which would not.
        deployment: Any = serve.deployment(Replica, name=name, max_ongoing_requests=2 * MAX_CALLS)
        return deployment.options(
            ray_actor_options={"num_cpus": CPUS_PER_REPLICA, "num_gpus": size.gpus},
            autoscaling_config=autoscaling,
            logging_config=_QUIET,
        ).bind(config, name, language, *beside)

    ocr = replicas(OCR, sizes.gpu if sizes.gpu.workers else sizes.cpu, ALWAYS_UP)
    return replicas(EXTRACTION, sizes.cpu, 1, ocr)
