"""`pagemill plan`, and the files that describe a cluster."""

import json
from importlib.resources import files

import jsonschema
import pytest
import yaml

from pagemill.cluster.capacity import Machines
from pagemill.cluster.cluster_file import cluster_file
from pagemill.cluster.measuring import rates_of
from pagemill.cluster.progress import Summary
from pagemill.pipeline.types.settings import Rates
from tests.documents import EXAMPLES

WORKED = "--documents-per-month 50000 --pages-per-document 40 --scan-share 0.4 --scan-seconds 4 --peak-factor 10 --json"
RAYS_SCHEMA = json.loads((files("ray") / "autoscaler" / "ray-schema.json").read_text())


def planned(command, *more):
    return json.loads(command("plan", *WORKED.split(), *more).stdout)


def test_the_worked_example(command):
    plan = planned(command)

    assert (round(plan["pages_per_second"], 3), round(plan["peak_scan_pages_per_second"], 2)) == (0.772, 3.09)
    assert (plan["fewest_scan_workers"], plan["scan_workers"], plan["bottleneck"]) == (13, 18, "ocr")
    assert (round(plan["review_hours_per_month"]), round(plan["review_cost_per_month"])) == (167, 6667)
    assert plan["backlog_pages_after_peak"] == 0


def test_too_few_workers_fall_behind_for_as_long_as_the_peak_lasts(command):
    plan = planned(command, "--scan-workers", 10, "--peak-hours", 2)

    assert (plan["scan_pages_served_per_second"], plan["least_seconds_for_100_scanned_pages"]) == (2.5, 40)
    assert plan["backlog_pages_after_peak"] == pytest.approx((3.0864 - 2.5) * 7200, rel=1e-3)
    assert plan["seconds_to_drain"] == pytest.approx(plan["backlog_pages_after_peak"] / (2.5 - 0.30864), rel=1e-3)


def test_a_plan_says_which_rates_are_assumed_and_saves_none_of_them(command, tmp_path):
    (settings := tmp_path / "settings.yaml").write_text("rates: {native: 0.01}")
    plan = planned(command, "--gpu", "--settings", settings, "--write-rates", tmp_path / "rates.yaml")

    sources = plan["rate_sources"]
    assert (sources["native"], sources["ocr"]) == ("from your settings", "measured on two Arm cores")
    assert sources["gpu"] == sources["gpu_feeding"] == "assumed, never measured"
    assert "assumed" in plan["warning"]
    assert "gpu" not in (tmp_path / "rates.yaml").read_text()


def test_a_share_given_as_a_percentage_is_refused_by_name(command):
    done = command("plan", *WORKED.replace("0.4", "40").split())

    assert (done.returncode, "scan_share" in done.stderr) == (2, True)


def test_the_cluster_files_fit_rays_own_schema(command, tmp_path):
    plan = planned(command, "--gpu", "--write-cluster", tmp_path / "cluster.yaml")
    written, shipped = (path.read_text() for path in (tmp_path / "cluster.yaml", EXAMPLES.parent / "ray_cluster.yaml"))

    for text in (written, shipped):
        jsonschema.validate(yaml.safe_load(text), RAYS_SCHEMA)
    groups = yaml.safe_load(written)["available_node_types"]
    assert groups["gpu"]["max_workers"] == plan["gpus"] > 0
    assert sum(group.get("max_workers", 0) * group["resources"]["CPU"] for group in groups.values()) >= plan["cpus"]
    assert shipped == cluster_file(Machines(192, 2))


def test_measured_rates_are_the_workers_own_and_the_rest_of_the_time_is_the_start():
    summary = Summary(files=100, seconds=32, cores=2)
    summary.pages["native"] = 2000
    summary.stage_seconds.update({"intake": 1, "native": 25, "extraction": 13, "driver": 1})
    rates = rates_of(summary, Rates(), has_fields=True)

    assert (rates.start, rates.native, rates.ocr) == (12, 0.0125, Rates().ocr)
