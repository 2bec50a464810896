"""Run `pagemill ingest` as a Ray job, so that its driver lives on the cluster and outlasts the user's terminal."""

import shlex
import shutil
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pagemill.pipeline.types.errors import UsageError

POLL_SECONDS = 1


@contextmanager
def jobs_at(address: str) -> Iterator[Any]:
    """`address` is the URL of the cluster's dashboard."""
    from ray.job_submission import JobSubmissionClient

    if not address.startswith(("http://", "https://")):
        raise UsageError("no_cluster", f"{address} is not the URL of a Ray dashboard, such as http://127.0.0.1:8265.")
    try:
        yield JobSubmissionClient(address)
    except (OSError, RuntimeError) as error:
        raise UsageError(
            "no_cluster", f"The Ray Jobs API at {address} failed: {str(error).strip().splitlines()[-1]}"
        ) from error


def submit(client: Any, arguments: Sequence[str], files: Mapping[str, Path], environment: Mapping[str, str]) -> str:
    """`files` are options whose value is a file on this machine. They travel with the job."""
    with TemporaryDirectory() as folder:
        for option, path in files.items():
            (Path(folder) / option.lstrip("-")).mkdir()
            copy = Path(shutil.copy(path, Path(folder) / option.lstrip("-")))
            arguments = [f"{option}={copy.relative_to(folder)}", *arguments]
        return client.submit_job(
            entrypoint=shlex.join(["python", "-m", "pagemill", "ingest", "--address=auto", *arguments]),
            runtime_env={"env_vars": dict(environment)} | ({"working_dir": folder} if files else {}),
        )


def follow(client: Any, job_id: str, show: Callable[[str], None]) -> int:
    """Show the job's log until it ends. Returns its exit status."""
    shown = 0
    while True:
        job, log = client.get_job_info(job_id), client.get_job_logs(job_id)
        show(log[shown:])
        shown = len(log)
        if job.status.is_terminal():
            return 0 if job.status == "SUCCEEDED" else job.driver_exit_code or 1
        time.sleep(POLL_SECONDS)
