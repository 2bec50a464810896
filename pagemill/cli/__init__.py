"""The command line. Each command imports what it needs, so that none waits for the others' libraries."""

import atexit
import gc
import logging
import os
import sys

import typer

from pagemill.cli import clusters, ingesting, keeping, learning, results, reviewing, serving
from pagemill.pipeline.reading.isolation import collect_seldom
from pagemill.pipeline.types.errors import PagemillError, UsageError
from pagemill.pipeline.types.logs import log_unexpected
from pagemill.pipeline.types.outages import outage_behind

log = logging.getLogger(__name__)
app = typer.Typer(
    help="Turn contracts and invoices, native or scanned, into typed records whose values point at their evidence.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, and so documents' text
)
for module in (ingesting, results, reviewing, learning, serving, clusters, keeping):
    app.add_typer(module.app)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the cores are for the workers
    collect_seldom()  # before the commands' imports, which it shortens by a tenth
    atexit.register(gc.freeze)  # or Python would walk all that is loaded several times as it ends
    try:
        app(prog_name="pagemill")
    except (PagemillError, OSError) as error:
        typer.echo(f"pagemill: {error}", err=True)
        sys.exit(2 if isinstance(error, UsageError | FileNotFoundError) else 1)
    except Exception as error:  # noqa: BLE001 - Python would print its message, which may quote a document
        if outage := outage_behind(error):
            sys.exit(f"pagemill: {outage}")
        log_unexpected(log, error, "An unexpected error ended the command")
        sys.exit(1)
