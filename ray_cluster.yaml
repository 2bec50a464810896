# Before `ray up`, set the image (see the Dockerfile), the region, and an instance profile that reaches your buckets.
# The head runs only the driver, so workers can be spot machines.
cluster_name: pagemill
max_workers: 12
upscaling_speed: 10
idle_timeout_minutes: 5
provider:
  type: aws
  region: eu-central-1
  cache_stopped_nodes: false
auth:
  ssh_user: ubuntu
docker:
  image: YOUR-REGISTRY/pagemill:latest
  container_name: pagemill
  pull_before_run: true
head_node_type: head
available_node_types:
  head:
    resources:
      CPU: 0
    node_config:
      InstanceType: m7i.xlarge
      BlockDeviceMappings:
      - DeviceName: /dev/sda1
        Ebs:
          VolumeSize: 150
  cpu:
    min_workers: 0
    max_workers: 10
    resources:
      CPU: 16
    node_config:
      InstanceType: m7i.4xlarge
      BlockDeviceMappings:
      - DeviceName: /dev/sda1
        Ebs:
          VolumeSize: 150
      InstanceMarketOptions:
        MarketType: spot
  gpu:
    min_workers: 0
    max_workers: 2
    resources:
      CPU: 16
      GPU: 1
    node_config:
      InstanceType: g6.4xlarge
      BlockDeviceMappings:
      - DeviceName: /dev/sda1
        Ebs:
          VolumeSize: 150
      InstanceMarketOptions:
        MarketType: spot
setup_commands: []
head_setup_commands: []
head_start_ray_commands:
- ray stop
- ulimit -n 65536; ray start --disable-usage-stats --head --port=6379 --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
- ray stop
- ulimit -n 65536; ray start --disable-usage-stats --address=$RAY_HEAD_IP:6379
