apiVersion: v1
kind: Service
metadata: {name: webhook, namespace: system}
spec: {selector: {app: manager}, ports: [{port: 443, targetPort: 9443}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: defaults}
webhooks:
  - name: kettles.tea.example.com
    clientConfig: {service: {name: webhook, namespace: system}}
