# `kubectl apply -f` this, with the KubeRay operator installed. See docs/cluster.md.
# The secret `pagemill` holds PAGEMILL_CATALOG and the AWS variables.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: pagemill
spec:
  enableInTreeAutoscaling: true
  headGroupSpec:
    rayStartParams: {num-cpus: "0"} # only the driver runs here
    template:
      spec:
        containers:
          - name: head
            image: YOUR-REGISTRY/pagemill:latest
            envFrom: [{secretRef: {name: pagemill}}]
            resources: {limits: {cpu: "4", memory: 16Gi}}
  workerGroupSpecs:
    - groupName: cpu
      minReplicas: 0
      maxReplicas: 10
      rayStartParams: {}
      template:
        spec:
          containers:
            - name: worker
              image: YOUR-REGISTRY/pagemill:latest
              envFrom: [{secretRef: {name: pagemill}}]
              resources: {limits: {cpu: "16", memory: 48Gi}}
    - groupName: gpu
      minReplicas: 0
      maxReplicas: 2
      rayStartParams: {}
      template:
        spec:
          containers:
            - name: worker
              image: YOUR-REGISTRY/pagemill:latest # built with the gpu extra
              envFrom: [{secretRef: {name: pagemill}}]
              resources: {limits: {cpu: "16", memory: 64Gi, nvidia.com/gpu: "1"}}
