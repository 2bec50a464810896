"""The models as Ray Serve deployments. They host the same worker as a bulk job's actors."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import Any, NamedTuple

from ray import serve

from pagemill.cluster.capacity import CPUS_PER_ACTOR, Machines, Mix, PoolSize, PoolSizes, size_pools
from pagemill.cluster.pools import Pool
from pagemill.cluster.served import DEPLOYMENTS
from pagemill.models.language.protocol import CallError, Messages
from pagemill.pipeline.extraction.deadline import end_process_when_stuck
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.jobs.tasks import BatchResult, Task, WorkerConfig
from pagemill.pipeline.reading.isolation import collect_seldom
from pagemill.pipeline.types.logs import LogBuffer, LogLine
from pagemill.pipeline.types.settings import LanguageModel
from pagemill.serve.hosting import ModelWorker

LANGUAGE_MODEL = "language_model"
USUAL_MIX = Mix(documents=1000, pages=40_000, scan_share=0.4)
ALWAYS_UP = 2  # replicas of a pool, at most, that stay when there is no work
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

    def __init__(self, config: WorkerConfig, pool: Pool, language_model: Any, *beside: Any) -> None:
        super().__init__()
        self._logs = LogBuffer(config.log_level)
        self._worker = ModelWorker(config, ServedModel(language_model) if language_model else None)
        self._worker.warm_up(reads_scans=pool is Pool.OCR)
        collect_seldom()
        end_process_when_stuck()

    def worker_config(self) -> WorkerConfig:
        return self._worker.config

    @serve.batch(max_batch_size=8, batch_wait_timeout_s=0)
    async def run(self, batches: list[list[Task]]) -> list[BatchResult]:
        merged = await self._call(self._worker.run, list(chain(*batches)))
        results = iter(merged.results)
        shares = {stage: seconds / len(batches) for stage, seconds in merged.seconds.items()}
        return [BatchResult(list(islice(results, len(batch))), shares, self._logs.drain()) for batch in batches]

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
    return sizes._replace(ocr=sizes.ocr._replace(gpus=sizes.ocr.gpus / 2)) if is_shared else sizes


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

    def replicas(pool: Pool, size: PoolSize, *beside: Any) -> Any:
        ongoing = 8 if size.gpus else 2
        autoscaling = {
            "min_replicas": max(1, min(size.initial, ALWAYS_UP)),
            "max_replicas": size.maximum,
            "target_ongoing_requests": ongoing,
            "upscale_delay_s": 5,
        }
        deployment: Any = serve.deployment(Replica, name=DEPLOYMENTS[pool], max_ongoing_requests=ongoing)
        return deployment.options(
            ray_actor_options={"num_cpus": CPUS_PER_ACTOR, "num_gpus": size.gpus},
            autoscaling_config=autoscaling,
            logging_config=_QUIET,
        ).bind(config, pool, language, *beside)

    return replicas(Pool.CPU, sizes.cpu, replicas(Pool.OCR, sizes.ocr))
