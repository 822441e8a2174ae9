# Each required field has a constraint that a made-up sample must meet.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: locks.strict.example}
spec:
  group: strict.example
  scope: Cluster
  names: {plural: locks, kind: Lock}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [answer, code, colour, gap, keys, long, made, marks, port, ratio, short, size, source, "on"]
              properties:
                answer: {type: string, enum: ["no", "yes"]}
                code: {type: string, pattern: '^v\d+\.(alpha|beta)-[A-F]{3}$'}
                colour: {type: string, default: red}
                gap: {type: integer, minimum: 10, exclusiveMinimum: true, multipleOf: 5}
                keys: {type: array, minItems: 2, items: {type: object, required: [id], properties: {id: {type: string, format: uuid}}}}
                long: {type: string, minLength: 20}
                made: {type: string, format: date-time}
                marks: {type: object, minProperties: 1, additionalProperties: {type: string}}
                "on": {type: boolean}
                port: {x-kubernetes-int-or-string: true}
                ratio: {type: number, maximum: 1, exclusiveMaximum: true}
                short: {type: string, maxLength: 2}
                size: {type: integer, maximum: -3}
                source:
                  type: object
                  oneOf: [{required: [file]}, {required: [url]}]
                  properties: {file: {type: string}, url: {type: string}}
