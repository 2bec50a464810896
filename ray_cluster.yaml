# Before `ray up`, push the Dockerfile's image and name it here, and make the roles in examples/aws_roles.yaml.
# See docs/cluster.md. The head runs only the driver, so workers can be spot machines.
cluster_name: pagemill
auth_mode: token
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
  image: YOUR-ACCOUNT.dkr.ecr.eu-central-1.amazonaws.com/pagemill:latest
  container_name: pagemill
  pull_before_run: true
  run_options:
  - --ulimit=nofile=65536:65536
  - --env=AWS_DEFAULT_REGION=eu-central-1
head_node_type: head
available_node_types:
  head:
    resources:
      CPU: 0
    node_config:
      InstanceType: m7i.xlarge
      ImageId: resolve:ssm:/aws/service/deeplearning/ami/x86_64/base-oss-nvidia-driver-gpu-ubuntu-24.04/latest/ami-id
      IamInstanceProfile:
        Name: pagemill-head
      BlockDeviceMappings:
      - DeviceName: /dev/sda1
        Ebs:
          VolumeSize: 150
          VolumeType: gp3
          Encrypted: true
  cpu:
    min_workers: 0
    max_workers: 10
    resources:
      CPU: 16
    node_config:
      InstanceType: m7i.4xlarge
      ImageId: resolve:ssm:/aws/service/deeplearning/ami/x86_64/base-oss-nvidia-driver-gpu-ubuntu-24.04/latest/ami-id
      IamInstanceProfile:
        Name: pagemill-worker
      BlockDeviceMappings:
      - DeviceName: /dev/sda1
        Ebs:
          VolumeSize: 150
          VolumeType: gp3
          Encrypted: true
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
      ImageId: resolve:ssm:/aws/service/deeplearning/ami/x86_64/base-oss-nvidia-driver-gpu-ubuntu-24.04/latest/ami-id
      IamInstanceProfile:
        Name: pagemill-worker
      BlockDeviceMappings:
      - DeviceName: /dev/sda1
        Ebs:
          VolumeSize: 150
          VolumeType: gp3
          Encrypted: true
      InstanceMarketOptions:
        MarketType: spot
    docker:
      worker_run_options:
      - --gpus=all
initialization_commands:
- aws ecr get-login-password --region eu-central-1 | docker login --username AWS --password-stdin YOUR-ACCOUNT.dkr.ecr.eu-central-1.amazonaws.com
setup_commands: []
head_setup_commands: []
head_start_ray_commands:
- ray stop
- ulimit -n 65536; ray start --disable-usage-stats --head --port=6379 --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
- ray stop
- ulimit -n 65536; ray start --disable-usage-stats --address=$RAY_HEAD_IP:6379
