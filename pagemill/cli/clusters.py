"""Commands that size a cluster and run jobs on one."""

import os
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from pagemill.cli import options
from pagemill.cli.options import AsJson, StorePath, Tenant, Verbose, settings_from
from pagemill.pipeline.types.errors import UsageError

app = typer.Typer()
job_app = typer.Typer(help="Look after jobs that were submitted.", no_args_is_help=True)
app.add_typer(job_app, name="job")
Dashboard = Annotated[str, Option(help="The URL of the cluster's dashboard, such as http://127.0.0.1:8265.")]


@app.command()
def plan(
    documents_per_month: float | None = None,
    pages_per_document: float | None = None,
    scan_share: Annotated[float | None, Option(help="From 0 to 1.")] = None,
    scan_seconds: Annotated[float | None, Option(help="A worker's seconds for a scanned page.")] = None,
    peak_factor: Annotated[float, Option(help="The peak's rate over the month's average.")] = 10,
    utilisation: Annotated[float, Option(help="How busy workers may be at the peak.")] = 0.7,
    peak_hours: float = 1,
    scan_workers: Annotated[int | None, Option(help="See how this many would fare.")] = None,
    review_share: float = 0.1,
    review_minutes: float | None = None,
    reviewer_hour: Annotated[float | None, Option(help="The price of a reviewer's hour.")] = None,
    core_hour: float | None = None,
    gpu_hour: float | None = None,
    gpu: Annotated[bool, Option("--gpu", help="Read scans on GPUs, at rates that are assumed.")] = False,
    sample: Annotated[
        list[str] | None, Option(help="Measure CPU rates on these files, and predict a job on them all.")
    ] = None,
    backfill_pages: Annotated[int | None, Option(min=1, help="Predict one job of this many pages.")] = None,
    cores: Annotated[int | None, Option(min=1, help="The cores for that job, if not this machine's.")] = None,
    gpus: Annotated[int, Option(min=0, help="And its GPUs.")] = 0,
    schema: options.SchemaName = "auto",
    settings: options.SettingsFile = None,
    write_rates: Annotated[Path | None, Option(help="Save all but the assumed rates as a settings file.")] = None,
    write_cluster: Annotated[Path | None, Option(help="Write a Ray cluster file that matches.")] = None,
    image: Annotated[str | None, Option(help="For that file: where you pushed the Dockerfile's image.")] = None,
    region: Annotated[str | None, Option(help="For that file: the AWS region.")] = None,
    as_json: AsJson = False,
    verbose: Verbose = 0,
) -> None:
    """Work out the machines, hours and money for a monthly load or a backfill."""
    import yaml

    from pagemill.cli import console
    from pagemill.cluster import plan as model
    from pagemill.cluster.capacity import Machines, Mix
    from pagemill.cluster.cluster_file import cluster_file
    from pagemill.pipeline.types.user_files import validated

    loaded = settings_from(settings)
    prices = model.with_prices(
        loaded.prices,
        review_minutes=review_minutes,
        reviewer_hour=reviewer_hour,
        core_hour=core_hour,
        gpu_hour=gpu_hour,
    )
    if not (sample or (pages_per_document and scan_share is not None and (documents_per_month or backfill_pages))):
        raise UsageError("bad_plan", "Give --documents-per-month, --pages-per-document and --scan-share, or --sample.")
    mix = Mix(documents=1, pages=1, scan_share=0, has_fields=schema.lower() != "none")
    rates = loaded.rates
    if sample:
        from pagemill.ingestion import measure

        with console.progress_bar() as on_progress:
            mix, rates = measure(sample, schema, loaded, on_progress)
    workload = {
        "documents_per_month": documents_per_month or 1,
        "pages_per_document": pages_per_document or mix.pages / mix.documents,
        "scan_share": mix.scan_share if scan_share is None else scan_share,
        "scan_seconds": scan_seconds,
        "scan_workers": scan_workers,
        "peak_factor": peak_factor,
        "peak_hours": peak_hours,
        "utilisation": utilisation,
        "review_share": review_share,
        "gpu": gpu,
    }
    load = validated(model.Workload, workload, "plan")
    result = model.plan(load, rates, prices) if documents_per_month else {}
    job_machines = Machines(cores or Machines.here().cores, gpus)
    machines = Machines(result["cpus"], result["gpus"]) if result and not cores else job_machines
    if sample or backfill_pages:
        pages = backfill_pages or mix.pages
        whole = Mix(pages / load.pages_per_document, pages, load.scan_share, mix.has_fields)
        result["job"] = model.backfill(whole, rates, prices, job_machines, review_share)
    result |= model.about_rates(rates, loaded.rates, uses_gpus=gpu or bool(gpus))
    if as_json:
        console.print_json(result)
    else:
        console.print_plan(result)
    if write_rates:
        assumed = model.assumed_rates(rates, loaded.rates)
        write_rates.write_text(yaml.safe_dump({"rates": rates.model_dump(exclude=assumed)}))
    if write_cluster:
        write_cluster.write_text(cluster_file(machines, image, region))


@app.command()
def submit(
    inputs: Annotated[list[str], Argument(metavar="INPUT...", help="s3:// prefixes, or paths on the cluster.")],
    address: Dashboard,
    store: StorePath,
    schema: options.SchemaName = "auto",
    tenant: Tenant = "default",
    vendors: options.VendorsFile = None,
    orders: options.OrdersFile = None,
    settings: options.SettingsFile = None,
    catalog: options.CatalogUrl = None,
    cores: options.Cores = None,
    gpus: options.Gpus = None,
    wait: Annotated[bool, Option(help="Show the log until the job ends, and exit as it does.")] = True,
    verbose: Verbose = 0,
) -> None:
    """Run `ingest` as a Ray job, and print the job's id."""
    from pagemill.cluster import submission
    from pagemill.pipeline.intake.order_list import NO_LIST

    files = {
        "--schema": Path(schema) if Path(schema).is_file() else None,
        "--vendors": vendors,
        "--orders": None if orders == NO_LIST else orders,
        "--settings": settings,
    }
    values = {
        "store": _on_cluster(store),
        "tenant": tenant,
        "cores": cores,
        "gpus": gpus,
        "schema": None if files["--schema"] else schema,
        "orders": None if files["--orders"] else orders,
    }
    arguments = [f"--{name}={value}" for name, value in values.items() if value is not None]
    if verbose:
        arguments.append("-" + "v" * verbose)
    arguments += ["--", *map(_on_cluster, inputs)]
    url = catalog or os.environ.get("PAGEMILL_CATALOG")
    with submission.jobs_at(address) as client:
        local_files = {option: path for option, path in files.items() if path}
        environment = {"PAGEMILL_CATALOG": url} if url else {}
        job_id = submission.submit(client, arguments, local_files, environment)
        typer.echo(job_id)
        code = submission.follow(client, job_id, lambda text: typer.echo(text, nl=False, err=True)) if wait else 0
    raise typer.Exit(code)


def _on_cluster(path: str) -> str:
    """A job's own folder is deleted when it ends, so nothing may be relative to it."""
    return path if "://" in path else os.path.abspath(os.path.expanduser(path))


@job_app.command()
def status(job: str, address: Dashboard, verbose: Verbose = 0) -> None:
    """Print PENDING, RUNNING, SUCCEEDED, FAILED or STOPPED."""
    from pagemill.cluster.submission import jobs_at

    with jobs_at(address) as client:
        typer.echo(client.get_job_status(job))


@job_app.command()
def logs(job: str, address: Dashboard, verbose: Verbose = 0) -> None:
    """Print the job's log so far."""
    from pagemill.cluster.submission import jobs_at

    with jobs_at(address) as client:
        typer.echo(client.get_job_logs(job), nl=False)


@job_app.command()
def stop(job: str, address: Dashboard, verbose: Verbose = 0) -> None:
    """Stop the job. Submitting it again goes on where it was."""
    from pagemill.cluster.submission import jobs_at

    with jobs_at(address) as client:
        client.stop_job(job)
