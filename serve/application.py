"""The whole service as one Serve application, for `serve deploy`. serve.yaml names `build`."""

from functools import partial
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from ray import serve

from pagemill.cluster.capacity import Machines
from pagemill.cluster.served import DEPLOYMENTS, ServedPools
from pagemill.pipeline.jobs.tasks import Site
from pagemill.pipeline.store.database import Storage, location_of, open_storage
from pagemill.pipeline.types.settings import Settings
from pagemill.serve.api import create_app
from pagemill.serve.deployments import models, sizes_for
from pagemill.serve.service import Service


def app_for(site: Site, storage: Storage, machines: Machines, application: str) -> FastAPI:
    """The API, over the deployments of a Serve application."""
    handle = partial(serve.get_deployment_handle, app_name=application, _check_exists=False)
    handles = {name: handle(name) for name in (*DEPLOYMENTS.values(), "language_model")}

    def ask(deployment: str, method: str, *arguments: Any) -> Any:
        return getattr(handles[deployment], method).remote(*arguments).result()

    pools = partial(ServedPools, {pool: handles[name] for pool, name in DEPLOYMENTS.items()}, sizes_for(site, machines))
    return create_app(Service(site, storage, pools, ask))


@serve.ingress()
class Api:
    """One replica, since it also runs the driver."""

    def __init__(self, site: Site, settings: Settings, machines: Machines, *beside: Any) -> None:
        self._arguments = site, open_storage(site.store, settings, create=True), machines

    def __serve_build_asgi_app__(self) -> FastAPI:
        return app_for(*self._arguments, serve.get_replica_context().app_name)


def build(arguments: dict[str, Any]) -> Any:
    """Takes `store`, and optionally `settings`, a file, and `cores` and `gpus`, which bound the autoscaling."""
    import ray

    settings, present = (
        Settings.load(Path(arguments["settings"]) if arguments.get("settings") else None),
        ray.cluster_resources(),
    )
    site = Site.of(location_of(arguments["store"]), settings)
    machines = Machines(
        float(arguments.get("cores", present.get("CPU", 1))), float(arguments.get("gpus", present.get("GPU", 0)))
    )
    api: Any = serve.deployment(Api, name="api", ray_actor_options={"num_cpus": 0}, max_ongoing_requests=200)
    return api.options(logging_config={"enable_access_log": False}).bind(
        site, settings, machines, models(site, machines)
    )
