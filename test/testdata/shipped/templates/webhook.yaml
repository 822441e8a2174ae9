apiVersion: v1
kind: Secret
metadata: {name: certificate}
---
apiVersion: v1
kind: Service
metadata: {name: faulty}
spec:
  selector: {app: {{ ternary "admitter" "faulty" .Values.split }} }
  ports: [{port: 443, targetPort: webhook}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: faulty}
webhooks:
  - name: default.demo.example
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service: {name: faulty, namespace: {{ .Release.Namespace }} }
    rules:
      - {operations: [CREATE, UPDATE], apiGroups: [demo.example], apiVersions: [v1], resources: [widgets]}
      {{- if .Values.admitsPods }}
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}
      {{- end }}
