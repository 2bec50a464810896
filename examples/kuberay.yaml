# `kubectl apply -f` this, with the KubeRay operator installed, 1.6 or newer. See docs/cluster.md.
# Your secret `pagemill-env` holds PAGEMILL_CATALOG, PGPASSWORD and the AWS variables. The operator keeps Ray's token in
# a secret with the cluster's own name, and makes none if that name is taken.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: pagemill
spec:
  rayVersion: "2.61.0" # the operator refuses authOptions without it
  authOptions: {mode: token} # Ray does not start without a token
  enableInTreeAutoscaling: true
  autoscalerOptions: {version: v2, idleTimeoutSeconds: 300}
  headGroupSpec:
    rayStartParams: {num-cpus: "0"} # only the driver runs here
    template:
      spec:
        containers:
          - name: head
            image: YOUR-REGISTRY/pagemill:latest
            env: [{name: NVIDIA_VISIBLE_DEVICES, value: void}] # or the image would see the GPUs of any node it lands on
            envFrom: [{secretRef: {name: pagemill-env}}]
            resources: {limits: {cpu: "4", memory: 16Gi}}
  workerGroupSpecs:
    - groupName: cpu
      replicas: 0
      minReplicas: 0
      maxReplicas: 10
      rayStartParams: {}
      template:
        spec:
          containers:
            - name: worker
              image: YOUR-REGISTRY/pagemill:latest
              env: [{name: NVIDIA_VISIBLE_DEVICES, value: void}]
              envFrom: [{secretRef: {name: pagemill-env}}]
              resources: {limits: {cpu: "16", memory: 48Gi}}
    - groupName: gpu
      replicas: 0
      minReplicas: 0
      maxReplicas: 2
      rayStartParams: {}
      template:
        spec:
          tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
          containers:
            - name: worker
              image: YOUR-REGISTRY/pagemill:latest # built with the gpu extra
              envFrom: [{secretRef: {name: pagemill-env}}]
              resources: {limits: {cpu: "16", memory: 64Gi, nvidia.com/gpu: "1"}}
