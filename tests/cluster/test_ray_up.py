"""`ray up ray_cluster.yaml`, its autoscaler and `pagemill submit`, with moto for AWS.

There are no machines and no Docker. Stand-ins for ssh and rsync note what Ray would run on a node and keep the files
that it sends, and the commands that start Ray are then run here.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import boto3
import pytest

from examples.billing import Invoice
from tests.documents import EXAMPLES
from tests.servers import aws_variables, free_port, is_listening, kill_tree, s3_server, until

IMAGE_VARIABLES = re.findall(r"^ENV (.*)", (EXAMPLES.parent / "Dockerfile").read_text(), re.MULTILINE)
SSH = """#!/bin/bash
echo "${@: -1}" >> "$NODE/commands"
case "${@: -1}" in
    *"command -v docker"*) echo /usr/bin/docker ;;
    *.Config.Env*) echo "$IMAGE_VARIABLES" ;;
    *"printenv HOME"*) echo "$NODE" ;;
    *meminfo*) echo "MemAvailable: 1000000 kB" ;;
esac
"""
RSYNC = """#!/bin/bash
target="${@: -1}"
target="$NODE/${target#*\\~/}"
mkdir -p "$(dirname "$target")" && cp "${@: -2:1}" "$target"
"""
# `ray start` joins no cluster that is on the loopback interface alone.
RAY = f"""#!{sys.executable}
from ray._private import ray_constants, services
from ray.scripts.scripts import main
ray_constants.ENABLE_RAY_CLUSTER = True
services.get_node_ip_address = lambda address=None: "127.0.0.1"
main()
"""


class Node:
    """A home folder, and the commands that Ray sent there."""

    def __init__(self, home):
        self.home = home
        home.mkdir()
        (home / "commands").touch()

    def command(self, part):
        """The first with this part, out of the quotes of ssh, Docker and bash."""
        lines = [line for line in (self.home / "commands").read_text().splitlines() if part in line]
        while lines and (inner := [word for word in shlex.split(lines[0]) if part in word]):
            lines = inner
        return lines[0] if lines else None


@pytest.fixture(scope="module")
def launch():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))  # short, for Ray's sockets
        head, worker, programs, laptop = Node(folder / "head"), Node(folder / "worker"), folder / "bin", folder / "me"
        programs.mkdir()
        for name, text in {"ssh": SSH, "rsync": RSYNC, "ray": RAY}.items():
            (programs / name).write_text(text)
            (programs / name).chmod(0o755)
        variables = {
            **aws_variables(stack.enter_context(s3_server(folder / "outage"))),
            "PATH": f"{programs}:{os.path.dirname(sys.executable)}:{os.environ['PATH']}",
            "HOME": str(laptop),
            "IMAGE_VARIABLES": json.dumps(IMAGE_VARIABLES),
            "RAY_TMPDIR": str(folder),
            "RAY_enable_worker_prestart": "0",
            "RAY_prestart_worker_first_driver": "0",
            "AUTOSCALER_UPDATE_INTERVAL_S": "1",
        }
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        for name, value in variables.items():
            patch.setenv(name, value)
        aws = boto3.Session(region_name="eu-central-1")
        for profile in ("pagemill-head", "pagemill-worker"):
            aws.client("iam").create_instance_profile(InstanceProfileName=profile)
        laptop.mkdir()
        line = ["ray", "up", "--yes", "--no-config-cache", EXAMPLES.parent / "ray_cluster.yaml"]
        up = subprocess.run(line, env=os.environ | {"NODE": str(head.home)}, capture_output=True, text=True)
        assert up.returncode == 0, up.stdout + up.stderr
        port, dashboard = free_port(), free_port()

        def start(node, options=""):
            options += f" --block --object-store-memory=100000000 --dashboard-agent-listen-port={free_port()}"
            options += " --min-worker-port=0 --max-worker-port=0"
            script = re.sub(r"\b6379\b", str(port), until(lambda: node.command("ray start")))
            script = script.replace("ray start", f"ray start {options}")
            environment = os.environ | {"HOME": str(node.home), "NODE": str(worker.home)}
            stack.callback(kill_tree, subprocess.Popen(["bash", "-c", script], env=environment))

        start(head, f"--dashboard-port={dashboard} --ray-client-server-port={free_port()}")
        until(lambda: is_listening(dashboard))
        yield SimpleNamespace(head=head, worker=worker, start=start, aws=aws, url=f"http://127.0.0.1:{dashboard}")


def test_the_head_gets_the_token_where_the_images_user_looks_for_it(launch):
    assert ":/home/pagemill/.ray/auth_token " in launch.head.command("docker run")
    assert (launch.head.home / ".ray" / "auth_token").read_text() == (Path.home() / ".ray" / "auth_token").read_text()


def test_a_job_makes_the_autoscaler_launch_a_worker_which_reads_it(launch, command, postgres):
    bucket = launch.aws.resource("s3", "us-east-1").create_bucket(Bucket="deals")
    bucket.put_object(Key="in/invoice.pdf", Body=Invoice(1).pdf().tobytes())
    options = ["--store", "s3://deals/store", "--catalog", postgres.new_database(), "--cores", 1, "--gpus", 0]
    with ThreadPoolExecutor() as thread:
        job = thread.submit(command, "submit", "s3://deals/in/", "--address", launch.url, *options)
        until(lambda: launch.worker.command("ray start") or job.done())
        assert not job.done(), job.result().stderr
        launch.start(launch.worker)

    assert job.result().returncode == 0, job.result().stderr
    assert Invoice(1).number in command("export", "records", "--all", "--store", "s3://deals/store").stdout
    machines = launch.aws.resource("ec2").instances.all()
    assert {(one.instance_type, one.iam_instance_profile["Arn"].split("/")[-1]) for one in machines} == {
        ("m7i.xlarge", "pagemill-head"),
        ("m7i.4xlarge", "pagemill-worker"),
    }


def test_a_wrong_token_is_refused_with_the_way_to_the_right_one(launch, command):
    done = command("job", "status", "any", "--address", launch.url, env=os.environ | {"RAY_AUTH_TOKEN": "wrong"})

    assert done.returncode == 2
    assert "RAY_AUTH_TOKEN" in done.stderr
