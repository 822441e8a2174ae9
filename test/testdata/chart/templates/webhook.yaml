{{- if .Values.webhook }}
{{- $host := printf "faulty.%s.svc" .Release.Namespace }}
{{- $certificate := genSelfSignedCertWithKey $host nil (list $host) 1 (genPrivateKey "ecdsa") }}
apiVersion: v1
kind: Secret
metadata: {name: certificate}
data:
  tls.crt: {{ b64enc $certificate.Cert }}
  tls.key: {{ b64enc $certificate.Key }}
---
apiVersion: v1
kind: Service
metadata: {name: faulty}
spec:
  selector: {app: faulty}
  ports: [{port: 443, targetPort: 9443}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: {{ .Release.Name }}
webhooks:
  - name: stamp.demo.example
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: {{ .Values.webhook }}
    clientConfig:
      caBundle: {{ b64enc $certificate.Cert }}
      service:
        name: faulty
        namespace: {{ .Release.Namespace }}
    rules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [configmaps]}
{{- end }}
