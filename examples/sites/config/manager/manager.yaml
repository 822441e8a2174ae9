apiVersion: v1
kind: Namespace
metadata: {name: sites-system}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: sites, namespace: sites-system}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: sites}
  template:
    metadata:
      labels: {app: sites}
    spec:
      serviceAccountName: sites
      containers:
        - name: manager
          image: controller:latest
          args: [--metrics-bind-address=:8080]
