"""A Ray cluster file for AWS that matches a plan. The repository's ray_cluster.yaml is one of these."""

import math
import re
from typing import Any

import yaml

from pagemill.cluster.capacity import Machines

CORES_PER_NODE = 16
REGION = "eu-central-1"
# Ray's own default is an Ubuntu 18.04, whose driver is too old for these cards and for torch. This one, which EC2
# looks up in any region, has Docker, the AWS CLI, NVIDIA's driver and its container runtime.
MACHINE_IMAGE = "resolve:ssm:/aws/service/deeplearning/ami/x86_64/base-oss-nvidia-driver-gpu-ubuntu-24.04/latest/ami-id"
HEADER = """\
# Before `ray up`, push the Dockerfile's image and name it here, and make the roles in examples/aws_roles.yaml.
# See docs/cluster.md. The head runs only the driver, so workers can be spot machines.
"""
_ECR = re.compile(r"[^/]+\.dkr\.ecr\.(?P<region>[\w-]+)\.amazonaws\.com")
_START = "ulimit -n 65536; ray start --disable-usage-stats"


def cluster_file(machines: Machines, image: str | None = None, region: str | None = None) -> str:
    region = region or REGION
    image = image or f"YOUR-ACCOUNT.dkr.ecr.{region}.amazonaws.com/pagemill:latest"
    gpu_nodes = math.ceil(machines.gpus)
    cpu_nodes = max(1, math.ceil(machines.cores / CORES_PER_NODE) - gpu_nodes)
    node_types: dict[str, Any] = {
        "head": {"resources": {"CPU": 0}, "node_config": _node("m7i.xlarge", "pagemill-head")},
        "cpu": _workers("m7i.4xlarge", cpu_nodes),
    }
    if gpu_nodes:
        node_types["gpu"] = _workers("g6.4xlarge", gpu_nodes, GPU=1)
        node_types["gpu"]["docker"] = {"worker_run_options": ["--gpus=all"]}
    described = {
        "cluster_name": "pagemill",
        "auth_mode": "token",
        "max_workers": cpu_nodes + gpu_nodes,
        "upscaling_speed": 10,
        "idle_timeout_minutes": 5,
        "provider": {"type": "aws", "region": region, "cache_stopped_nodes": False},
        "auth": {"ssh_user": "ubuntu"},
        "docker": {
            "image": image,
            "container_name": "pagemill",
            "pull_before_run": True,
            "run_options": ["--ulimit=nofile=65536:65536", f"--env=AWS_DEFAULT_REGION={region}"],
        },
        "head_node_type": "head",
        "available_node_types": node_types,
        "initialization_commands": _sign_in_to_registry(image),
        "setup_commands": [],
        "head_setup_commands": [],
        "head_start_ray_commands": [
            "ray stop",
            f"{_START} --head --port=6379 --autoscaling-config=~/ray_bootstrap_config.yaml",
        ],
        "worker_start_ray_commands": ["ray stop", f"{_START} --address=$RAY_HEAD_IP:6379"],
    }
    return HEADER + yaml.safe_dump(described, sort_keys=False, width=math.inf)


def _node(instance: str, profile: str) -> dict[str, Any]:
    """Ray gives a worker no instance profile unless it is named, and so no access to S3."""
    disk = {"VolumeSize": 150, "VolumeType": "gp3", "Encrypted": True}
    return {
        "InstanceType": instance,
        "ImageId": MACHINE_IMAGE,
        "IamInstanceProfile": {"Name": profile},
        "BlockDeviceMappings": [{"DeviceName": "/dev/sda1", "Ebs": disk}],
    }


def _workers(instance: str, max_workers: int, **resources: int) -> dict[str, Any]:
    return {
        "min_workers": 0,
        "max_workers": max_workers,
        "resources": {"CPU": CORES_PER_NODE, **resources},
        "node_config": _node(instance, "pagemill-worker") | {"InstanceMarketOptions": {"MarketType": "spot"}},
    }


def _sign_in_to_registry(image: str) -> list[str]:
    """Docker does not use a machine's role for Amazon's registry by itself."""
    registry = _ECR.match(image)
    if not registry:
        return []
    password = f"aws ecr get-login-password --region {registry['region']}"
    return [f"{password} | docker login --username AWS --password-stdin {registry[0]}"]
