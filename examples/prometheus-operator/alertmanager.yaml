apiVersion: monitoring.coreos.com/v1
kind: Alertmanager
metadata:
  name: $(NAME)
spec:
  replicas: 1
  externalUrl: https://example.invalid/monitoring
