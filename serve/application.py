"""The whole service as one Serve application, for `serve deploy`. serve.yaml names `build`."""

from functools import partial
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from ray import serve

from pagemill.cluster.capacity import Machines
from pagemill.cluster.served import EXTRACTION, OCR, ServedPools
from pagemill.pipeline.jobs.tasks import WorkerConfig
from pagemill.pipeline.store.database import Storage, location_of, open_storage
from pagemill.pipeline.types.logs import level_for, log_to_stderr, replay
from pagemill.pipeline.types.settings import Settings
from pagemill.serve.api import create_app
from pagemill.serve.deployments import LANGUAGE_MODEL, Logged, models, sizes_for
from pagemill.serve.service import Service


def app_for(config: WorkerConfig, storage: Storage, machines: Machines, application: str) -> FastAPI:
    """The API, over the deployments of a Serve application."""
    handle = partial(serve.get_deployment_handle, app_name=application, _check_exists=False)
    handles = {name: handle(name) for name in (EXTRACTION, OCR, LANGUAGE_MODEL)}

    def ask(deployment: str, method: str, *arguments: Any) -> Any:
        answer = getattr(handles[deployment], method).remote(*arguments).result()
        if not isinstance(answer, Logged):
            return answer
        replay(answer.logs)
        return answer.answer

    pools = partial(ServedPools, handles, config, sizes_for(config, machines))
    return create_app(Service(config, storage, pools, ask))


@serve.ingress()
class Api:
    """One replica, since it also runs the driver."""

    def __init__(self, config: WorkerConfig, settings: Settings, machines: Machines, *beside: Any) -> None:
        log_to_stderr(config.log_level)
        self._arguments = config, open_storage(config.store, settings, create=True), machines

    def __serve_build_asgi_app__(self) -> FastAPI:
        return app_for(*self._arguments, serve.get_replica_context().app_name)


def build(arguments: dict[str, Any]) -> Any:
    """Takes `store`, and optionally a `settings` file, `verbosity`, and the `cores` and `gpus` to scale up to."""
    import ray

    settings = Settings.load(Path(arguments["settings"]) if arguments.get("settings") else None)
    present = ray.cluster_resources()
    config = WorkerConfig.of(location_of(arguments["store"]), settings)
    config = config._replace(log_level=level_for(int(arguments.get("verbosity", 0))))
    cores = arguments.get("cores", present.get("CPU", 1))
    gpus = arguments.get("gpus", present.get("GPU", 0))
    machines = Machines(float(cores), float(gpus))
    api: Any = serve.deployment(Api, name="api", ray_actor_options={"num_cpus": 0}, max_ongoing_requests=200)
    quiet = api.options(logging_config={"enable_access_log": False})
    return quiet.bind(config, settings, machines, models(config, machines))
