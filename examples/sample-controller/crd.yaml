apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: foos.samplecontroller.k8s.io
  annotations: {api-approved.kubernetes.io: "unapproved, for a test"}
spec:
  scope: Namespaced
  group: samplecontroller.k8s.io
  names: {kind: Foo, plural: foos}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {deploymentName: {type: string}, replicas: {type: integer}}}
            status: {type: object, properties: {availableReplicas: {type: integer}}}
