"""The command that learns a reader from labels."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import pagemill
from pagemill.cli.options import AsJson, SettingsFile, StorePath, Tenant, Verbose, settings_from

app = typer.Typer()


@app.command()
def learn(
    labels: Annotated[Path, Argument(help="True values of documents in the store, as JSON lines, CSV or xlsx.")],
    store: StorePath,
    schema: Annotated[str, Option(help="A YAML file of your own fields, or a type such as invoice.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder to write. `--schema` then takes it.")],
    settings: SettingsFile = None,
    as_json: AsJson = False,
    tenant: Tenant = "default",
    verbose: Verbose = 0,
) -> None:
    """Train a reader on your labelled documents, and say what to expect of it."""
    from pagemill.cli import console, scores

    def show_step(step: str) -> None:
        typer.echo(step, err=True)

    forecast = pagemill.Store(store, tenant, settings_from(settings)).learn(labels, schema, output, on_step=show_step)
    if as_json:
        console.print_json(forecast)
    else:
        scores.print_forecast(forecast)
    show_step(f"Wrote {output}. Use it with --schema {output}")
