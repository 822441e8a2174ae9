apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.demo.example
spec:
  group: demo.example
  scope: Namespaced
  names: {plural: widgets, kind: Widget}
  versions:
  {{- range $version := list "v1" "v2" }}
    - name: {{ $version }}
      served: true
      storage: {{ eq $version (ternary "v2" "v1" $.Values.conversion) }}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [text]
              properties:
                size: {type: integer}
                text: {type: string}
  {{- end }}
  {{- if .Values.conversion }}
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig:
        caBundle: placeholder!
        service: {name: faulty, namespace: {{ .Release.Namespace }}, path: /convert}
  {{- end }}
