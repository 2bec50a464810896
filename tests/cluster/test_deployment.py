"""The deployment files, each against what its own tool accepts. test_ray_up.py launches one."""

import re
from importlib.metadata import version
from pathlib import Path

import cfnlint.api
import jsonschema
import pytest
import yaml
from ray.autoscaler._private.kuberay.autoscaling_config import _derive_autoscaling_config_from_ray_cr
from ray.autoscaler._private.util import prepare_config, validate_config
from ray.serve.schema import ServeDeploySchema

from pagemill.cluster.capacity import Machines
from pagemill.cluster.cluster_file import cluster_file
from tests.documents import EXAMPLES

KUBERAY = yaml.safe_load((EXAMPLES / "kuberay.yaml").read_text())


@pytest.mark.parametrize("gpus", [0, 3])
def test_every_node_of_a_written_cluster_has_a_machine_image_and_a_role(gpus):
    config = prepare_config(yaml.safe_load(cluster_file(Machines(64, gpus))))
    roles = yaml.safe_load((EXAMPLES / "aws_roles.yaml").read_text())["Resources"].values()
    nodes = config["available_node_types"]

    validate_config(config)
    assert ("gpu" in nodes) == bool(gpus)
    assert all(node["node_config"]["ImageId"] for node in nodes.values())
    assert {node["node_config"]["IamInstanceProfile"]["Name"] for node in nodes.values()} == {
        role["Properties"]["InstanceProfileName"] for role in roles if role["Type"] == "AWS::IAM::InstanceProfile"
    }


def test_the_roles_fit_cloudformations_schemas():
    assert cfnlint.api.lint((EXAMPLES / "aws_roles.yaml").read_text()) == []


def test_nodes_sign_in_to_amazons_registry_in_its_own_region_and_to_no_other():
    registry = "123456789012.dkr.ecr.us-east-1.amazonaws.com"
    private = yaml.safe_load(cluster_file(Machines(16), f"{registry}/pagemill:1", "eu-west-1"))
    public = yaml.safe_load(cluster_file(Machines(16), "ghcr.io/acme/pagemill:1"))

    assert private["provider"]["region"] == "eu-west-1"
    assert re.fullmatch(
        rf"aws .* --region us-east-1 \| docker login .* {registry}", *private["initialization_commands"]
    )
    assert public["initialization_commands"] == []


def test_the_image_has_what_rays_launcher_calls():
    words = set(re.findall(r"[\w=-]+", re.sub("#.*", "", (EXAMPLES.parent / "Dockerfile").read_text())))

    assert {"openssh-client", "rsync", "aws", "NVIDIA_VISIBLE_DEVICES=all"} <= words


def test_the_kuberay_file_fits_the_resources_schema_and_rays_autoscaler():
    jsonschema.validate(KUBERAY, yaml.safe_load(Path(__file__).with_name("raycluster_schema.yaml").read_text()))
    applied = KUBERAY | {"metadata": KUBERAY["metadata"] | {"namespace": "default"}}
    nodes = _derive_autoscaling_config_from_ray_cr(applied)["available_node_types"]

    sizes = {name: (node["resources"]["CPU"], node["resources"].get("GPU")) for name, node in nodes.items()}
    assert sizes == {"headgroup": (0, None), "cpu": (16, None), "gpu": (16, 1)}


def test_the_kuberay_operator_can_give_every_pod_a_token():
    """It asks for the version, and keeps the token in a secret that is named after the cluster."""
    spec = KUBERAY["spec"]
    pods = [group["template"]["spec"] for group in (spec["headGroupSpec"], *spec["workerGroupSpecs"])]
    secrets = {source["secretRef"]["name"] for pod in pods for source in pod["containers"][0]["envFrom"]}

    assert spec["authOptions"] == {"mode": "token"}
    assert spec["rayVersion"].split(".")[:2] == version("ray").split(".")[:2]
    assert KUBERAY["metadata"]["name"] not in secrets


def test_the_serve_file_fits_serves_schema_and_keeps_the_api_on_the_head():
    config = ServeDeploySchema.model_validate(yaml.safe_load((EXAMPLES.parent / "serve.yaml").read_text()))

    (api,) = config.applications[0].deployments
    assert (api.name, list(api.ray_actor_options.resources)) == ("api", ["node:__internal_head__"])
