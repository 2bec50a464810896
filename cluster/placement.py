"""Choose where a job's workers run, and start them."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import NamedTuple

from pagemill.cluster.capacity import Host, Machines, Mix, PoolSizes, size_pools
from pagemill.cluster.connection import Connection, is_ray_running, requested
from pagemill.cluster.in_process import InProcess
from pagemill.cluster.pools import Pools
from pagemill.cluster.processes import WorkerProcesses
from pagemill.cluster.uploading import uploaded
from pagemill.pipeline.intake import s3
from pagemill.pipeline.jobs.tasks import WorkerConfig
from pagemill.pipeline.jobs.worker import Worker
from pagemill.pipeline.types.settings import Rates, Settings


class Placement(NamedTuple):
    """A `bulk` job uses a Ray that its caller has started. Without a `host`, the capacity model chooses one.

    It uses at most `cores` and `gpus`, and asks a cluster that scales for them. `served` uses a service's models.
    """

    address: str | None = None
    bulk: bool = False
    cores: int | None = None
    gpus: int | None = None
    served: bool = False
    host: Host | None = None

    @property
    def waits_for_ray(self) -> bool:
        """Only Ray can keep a job to some of the GPUs."""
        if self.host is Host.RAY or self.address or self.gpus is not None:
            return True
        return self.bulk and is_ray_running()


class Workforce(NamedTuple):
    pools: Pools
    machines: Machines
    host: Host


def start_workers(mix: Mix, worker: Worker, placement: Placement, is_endless: bool, stack: ExitStack) -> Workforce:
    """`worker` is this process's own. Closing the `stack` ends all the others."""
    config = worker.config
    if placement.waits_for_ray:
        worker.readers.close()
        return _on_running_ray(mix, config, placement, stack)
    machines = Machines(min(Machines.here().cores, placement.cores or math.inf))
    host = Host.RAY if is_endless else placement.host or _host_for(mix, machines, config.settings)
    if host is Host.RAY:
        connection = stack.enter_context(closing(Connection(None)))
        meanwhile = stack.enter_context(closing(InProcess(worker)))  # the other cores are busy starting Ray
        stack.enter_context(_graph(meanwhile, connection.join, mix, config, placement, on_ready=meanwhile.retire))
        return Workforce(meanwhile, machines, host)
    count = mix.local_workers(config.settings.rates, machines, host)
    pools: Pools
    if host is Host.PROCESSES:
        pools = WorkerProcesses(config, count)
        worker.readers.close()
    else:
        others = [] if config.settings.language_model.enabled else [Worker(config) for _ in range(count - 1)]
        for other in others:
            stack.callback(other.readers.close)
        pools = InProcess(worker, *others)
    stack.callback(pools.close)
    return Workforce(pools, Machines(pools.workers), host)


def _host_for(mix: Mix, machines: Machines, settings: Settings) -> Host:
    host = mix.host(settings.rates, machines)
    if host is not Host.PROCESSES:
        return host
    if settings.language_model.enabled and not settings.language_model.url:
        return Host.THREADS  # each process would load gigabytes of weights
    if mix.scan_share:
        from pagemill.models.ocr.runtime import may_have_gpu  # slow to import, and seldom needed

        if may_have_gpu():
            return Host.RAY  # which shares the cards out
    return host


def _on_running_ray(mix: Mix, config: WorkerConfig, placement: Placement, stack: ExitStack) -> Workforce:
    present = stack.enter_context(closing(Connection(placement.address))).join()
    machines = Machines(placement.cores or present.cores, present.gpus if placement.gpus is None else placement.gpus)
    if placement.served:
        from pagemill.cluster.served import ServedPools

        sizes = size_pools(machines, mix, config.settings.rates)
        pools: Pools = stack.enter_context(closing(ServedPools.connect(config, sizes)))
    else:
        if placement.address and (placement.cores or placement.gpus):
            stack.enter_context(requested(machines))
        pools = Pools(workers=1)
        stack.enter_context(_graph(pools, lambda: None, mix, config, placement))
    if placement.address and s3.is_uri(config.store):
        pools.prepare = partial(uploaded, config)
    return Workforce(pools, machines, Host.RAY)


@contextmanager
def _graph(
    pools: Pools,
    wait_for_ray: Callable[[], object],
    mix: Mix,
    config: WorkerConfig,
    placement: Placement,
    on_ready: Callable[[], None] = lambda: None,
) -> Iterator[None]:
    """Ray Data's actors take the pools' tasks, from when they have started until the end of the block."""
    stop = threading.Event()

    def run() -> None:
        wait_for_ray()
        from pagemill.cluster.graph import Graph  # only now, since Ray reads its settings on import

        if not stop.is_set():
            Graph(pools, config, partial(_sizes, mix, config.settings.rates, placement), on_ready).run(stop)

    thread = pools.start_thread(run)
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _sizes(mix: Mix, rates: Rates, placement: Placement, present: Machines) -> PoolSizes:
    most_gpus = math.inf if placement.gpus is None else placement.gpus
    usable = present._replace(cores=min(present.cores, placement.cores or math.inf), gpus=min(present.gpus, most_gpus))
    cpu, gpu = size_pools(usable, mix, rates)
    if placement.cores:  # the cluster may yet grow to that
        cpu = cpu._replace(maximum=max(1, placement.cores - gpu.initial))
    if not placement.address:  # no other job wants an idle actor's core
        cpu = cpu._replace(minimum=cpu.initial, maximum=cpu.workers)
    return PoolSizes(cpu, gpu)
