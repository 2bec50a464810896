# The part of KubeRay's RayCluster resource (ray.io/v1) that examples/kuberay.yaml uses, restated as a JSON Schema.
# Source: github.com/ray-project/kuberay, Apache License 2.0, ray-operator/apis/ray/v1/raycluster_types.go, from which
# its CRD is generated. A field that is not listed here is refused, so add it from there.
$defs:
  strings: {type: object, additionalProperties: {type: string}}
  container:
    type: object
    additionalProperties: false
    required: [name]
    properties:
      name: {type: string}
      image: {type: string}
      env:
        type: array
        items:
          additionalProperties: false
          required: [name]
          properties: {name: {type: string}, value: {type: string}}
      envFrom:
        type: array
        items:
          additionalProperties: false
          properties:
            secretRef: {additionalProperties: false, properties: {name: {type: string}}}
      resources:
        additionalProperties: false
        properties:
          limits:
            type: object
            additionalProperties: {type: [integer, string], pattern: "^[0-9.]+([KMGTPE]i|[mkMGTPE])?$"}
  template:
    additionalProperties: false
    properties:
      spec:
        additionalProperties: false
        required: [containers]
        properties:
          containers: {type: array, items: {$ref: "#/$defs/container"}}
          tolerations:
            type: array
            items: {$ref: "#/$defs/strings", propertyNames: {enum: [key, operator, value, effect]}}
type: object
additionalProperties: false
required: [apiVersion, kind, metadata]
properties:
  apiVersion: {const: ray.io/v1}
  kind: {const: RayCluster}
  metadata: {type: object}
  spec:
    additionalProperties: false
    required: [headGroupSpec]
    properties:
      rayVersion: {type: string}
      enableInTreeAutoscaling: {type: boolean}
      authOptions:
        additionalProperties: false
        properties: {mode: {enum: [disabled, token]}}
      autoscalerOptions:
        additionalProperties: false
        properties: {version: {enum: [v1, v2]}, idleTimeoutSeconds: {type: integer}}
      headGroupSpec:
        additionalProperties: false
        required: [template]
        properties:
          rayStartParams: {$ref: "#/$defs/strings"}
          template: {$ref: "#/$defs/template"}
      workerGroupSpecs:
        type: array
        items:
          additionalProperties: false
          required: [groupName, minReplicas, maxReplicas, template]
          properties:
            groupName: {type: string}
            replicas: {type: integer}
            minReplicas: {type: integer}
            maxReplicas: {type: integer}
            rayStartParams: {$ref: "#/$defs/strings"}
            template: {$ref: "#/$defs/template"}
