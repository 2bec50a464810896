"""`pagemill serve`: start Ray and the models, and answer HTTP from this process."""

import logging
import shlex
import signal
import socket
import sys
from collections.abc import Callable

from pagemill.cluster.connection import connected
from pagemill.pipeline.jobs.tasks import WorkerConfig
from pagemill.pipeline.store.database import location_of, open_storage
from pagemill.pipeline.store.tokens import list_tokens
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.settings import Settings
from pagemill.serve.service import schemas_of


def run(store: str, settings: Settings, host: str, port: int, address: str | None, say: Callable[[str], None]) -> None:
    settings.check_installed()
    config = WorkerConfig.of(location_of(store), settings)
    schemas_of(config)  # a mistake in one should show before Ray has started
    with _bound(host, port) as listener, connected(address) as machines:
        import uvicorn
        from ray import serve

        from pagemill.cluster.served import APPLICATION
        from pagemill.serve.application import app_for
        from pagemill.serve.deployments import models

        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        storage = open_storage(store, settings, create=True)
        say("Loading the models…")
        logging.getLogger("ray.serve").setLevel(logging.ERROR)
        # Serve's own proxy would be one more hop, on every node.
        serve.start(proxy_location="Disabled", logging_config={"log_level": "ERROR"})
        serve.run(models(config, machines), name=APPLICATION, route_prefix=None)
        app = app_for(config, storage, machines, APPLICATION)
        url_host = f"[{host}]" if ":" in host else host
        say(f"pagemill is at http://{url_host}:{port}, and its API is described at /docs.")
        if not any(token.revoked_at is None for token in list_tokens(storage)):
            say("To sign in, make a token and paste it into the page:")
            say(f"  pagemill token create --role admin --store {shlex.quote(store)}")
        try:
            # The access log would hold what people search for.
            options = uvicorn.Config(app, access_log=False, log_level="warning", timeout_graceful_shutdown=5)
            uvicorn.Server(options).run([listener])
        finally:
            if address:
                serve.delete(APPLICATION)


def _bound(host: str, port: int) -> socket.socket:
    """Bound at once, so that a port in use is known at once. It listens only when the service is ready."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        raise UsageError("bad_address", f"Cannot listen on {host}:{port}: {error.strerror}.") from error
    return listener
