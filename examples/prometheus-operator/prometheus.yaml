apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata:
  name: $(NAME)
spec:
  replicas: 1
  externalUrl: https://example.invalid/monitoring
