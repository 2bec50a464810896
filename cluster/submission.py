"""Run `pagemill ingest` as a Ray job, so that its driver lives on the cluster and outlasts the user's terminal."""

import logging
import shlex
import shutil
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tenacity import retry, retry_if_exception_message, stop_after_delay, wait_fixed

from pagemill.pipeline.types.errors import UsageError

log = logging.getLogger(__name__)
POLL_SECONDS = 1
AGENT_SECONDS = 60  # that a new cluster may take to start the agent which runs jobs


@contextmanager
def jobs_at(address: str) -> Iterator[Any]:
    """`address` is the URL of the cluster's dashboard."""
    from ray.exceptions import AuthenticationError
    from ray.job_submission import JobSubmissionClient

    if not address.startswith(("http://", "https://")):
        raise UsageError("no_cluster", f"{address} is not the URL of a Ray dashboard, such as http://127.0.0.1:8265.")
    try:
        yield JobSubmissionClient(address)
    except AuthenticationError as error:
        advice = "Put the cluster's token in RAY_AUTH_TOKEN, or in ~/.ray/auth_token."
        raise UsageError("no_cluster", f"The Ray cluster at {address} refused this machine. {advice}") from error
    except (OSError, RuntimeError) as error:
        cause = str(error).strip().splitlines()[-1]
        raise UsageError("no_cluster", f"The Ray Jobs API at {address} failed: {cause}") from error


def submit(client: Any, arguments: Sequence[str], files: Mapping[str, Path], environment: Mapping[str, str]) -> str:
    """`files` are options whose value is a file on this machine. They travel with the job."""
    with TemporaryDirectory() as folder:
        for option, path in files.items():
            subfolder = Path(folder) / option.lstrip("-")
            subfolder.mkdir()
            copy = Path(shutil.copy(path, subfolder))
            arguments = [f"{option}={copy.relative_to(folder)}", *arguments]
        entrypoint = shlex.join(["python", "-m", "pagemill", "ingest", "--address=auto", *arguments])
        runtime_env: dict[str, Any] = {"env_vars": dict(environment)}
        if files:
            runtime_env["working_dir"] = folder
        return _submit_job(client, entrypoint, runtime_env)


@retry(
    retry=retry_if_exception_message(match="(?s).*No available agent"),
    stop=stop_after_delay(AGENT_SECONDS),
    wait=wait_fixed(POLL_SECONDS),
    before_sleep=lambda _: log.info("The cluster has no job agent yet: retrying"),
    reraise=True,
)
def _submit_job(client: Any, entrypoint: str, runtime_env: dict[str, Any]) -> str:
    return client.submit_job(entrypoint=entrypoint, runtime_env=dict(runtime_env))


def follow(client: Any, job_id: str, show: Callable[[str], None]) -> int:
    """Show the job's log until it ends. Returns its exit status."""
    shown = 0
    while True:
        job = client.get_job_info(job_id)
        output = client.get_job_logs(job_id)
        show(output[shown:])
        shown = len(output)
        if job.status.is_terminal():
            return 0 if job.status == "SUCCEEDED" else job.driver_exit_code or 1
        time.sleep(POLL_SECONDS)
