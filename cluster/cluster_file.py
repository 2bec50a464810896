"""A Ray cluster file for AWS that matches a plan. The repository's ray_cluster.yaml is one of these."""

import math
from typing import Any

import yaml

from pagemill.cluster.capacity import Machines

CORES_PER_NODE = 16
HEADER = """\
# Before `ray up`, set the image (see the Dockerfile), the region, and an instance profile that reaches your buckets.
# The head runs only the driver, so workers can be spot machines.
"""


def cluster_file(machines: Machines) -> str:
    gpu_nodes = math.ceil(machines.gpus)
    cpu_nodes = max(1, math.ceil(machines.cores / CORES_PER_NODE) - gpu_nodes)

    def node(instance: str, disk: int, **more: Any) -> dict[str, Any]:
        return {
            "InstanceType": instance,
            "BlockDeviceMappings": [{"DeviceName": "/dev/sda1", "Ebs": {"VolumeSize": disk}}],
            **more,
        }

    def workers(instance: str, max_workers: int, **resources: int) -> dict[str, Any]:
        spot = node(instance, 150, InstanceMarketOptions={"MarketType": "spot"})
        return {
            "min_workers": 0,
            "max_workers": max_workers,
            "resources": {"CPU": CORES_PER_NODE, **resources},
            "node_config": spot,
        }

    start = "ulimit -n 65536; ray start --disable-usage-stats"
    described = {
        "cluster_name": "pagemill",
        "max_workers": cpu_nodes + gpu_nodes,
        "upscaling_speed": 10,
        "idle_timeout_minutes": 5,
        "provider": {"type": "aws", "region": "eu-central-1", "cache_stopped_nodes": False},
        "auth": {"ssh_user": "ubuntu"},
        "docker": {"image": "YOUR-REGISTRY/pagemill:latest", "container_name": "pagemill", "pull_before_run": True},
        "head_node_type": "head",
        "available_node_types": {
            "head": {"resources": {"CPU": 0}, "node_config": node("m7i.xlarge", 150)},
            "cpu": workers("m7i.4xlarge", cpu_nodes),
            "gpu": workers("g6.4xlarge", gpu_nodes, GPU=1),
        },
        "setup_commands": [],
        "head_setup_commands": [],
        "head_start_ray_commands": [
            "ray stop",
            f"{start} --head --port=6379 --autoscaling-config=~/ray_bootstrap_config.yaml",
        ],
        "worker_start_ray_commands": ["ray stop", f"{start} --address=$RAY_HEAD_IP:6379"],
    }
    return HEADER + yaml.safe_dump(described, sort_keys=False, width=120)
