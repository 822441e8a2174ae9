apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: apps.demo.example}
spec:
  group: demo.example
  scope: Namespaced
  names: {plural: apps, kind: App}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [text]
              properties:
                text: {type: string}
                url: {type: string}
                unused: {type: boolean}
                settings: {type: object, additionalProperties: {type: string}}
                proxy:
                  type: object
                  properties:
                    port: {type: integer}
                plugin: {type: object, x-kubernetes-preserve-unknown-fields: true}
