"""The built wheel, away from the checkout, in a folder whose own modules have our folders' names."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.documents import EXAMPLES

ROOT = EXAMPLES.parent
FOLDERS = ("models", "pipeline", "cluster", "serve")
PROGRAM = """
import sys, pagemill, models
assert "site" in pagemill.__file__ and models.MINE
summary = pagemill.ingest(sys.argv[1], "store")
print(summary.statuses.total(), pagemill.Store("store").record("nda-scanned.pdf").fields["term"].value)
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the sdist, which has none of the checkout's links."""
    folder = tmp_path_factory.mktemp("wheel")
    litter = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
    source = shutil.copytree(ROOT, folder / "source", symlinks=True, ignore=litter)
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, source], check=True, capture_output=True)
    return zipfile.ZipFile(next(folder.glob("*.whl")))


def test_the_wheel_holds_every_module_and_data_file_under_one_name(wheel):
    wanted = {
        f"pagemill/{path.relative_to(ROOT)}"
        for folder in FOLDERS
        for path in (ROOT / folder).rglob("*.*")
        if path.suffix not in ("", ".pyc") and (path.suffix == ".py" or "training" not in path.parts)
    }

    assert wanted <= set(wheel.namelist())
    assert all(name.startswith(("pagemill/", "pagemill-")) for name in wheel.namelist())


def test_the_wheel_holds_no_training_data(wheel):
    assert [name for name in wheel.namelist() if "/training/" in name and not name.endswith(".py")] == []


def test_a_script_beside_the_users_own_modules_runs_the_examples(wheel, tmp_path):
    wheel.extractall(tmp_path / "site")
    for name in FOLDERS:
        (tmp_path / f"{name}.py").write_text("MINE = True")
    (tmp_path / "job.py").write_text(PROGRAM)
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    done = subprocess.run(
        [sys.executable, "job.py", EXAMPLES / "contracts"],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )

    assert done.stdout == "4 P2Y\n", done.stderr
