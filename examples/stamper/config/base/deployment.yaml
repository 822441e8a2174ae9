apiVersion: apps/v1
kind: Deployment
metadata: {name: stamper, namespace: stamper-system}
spec:
  selector:
    matchLabels: {app: stamper}
  template:
    metadata:
      labels: {app: stamper}
    spec:
      serviceAccountName: stamper
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: manager
          image: controller:latest
          args: [--probe=:8081, --leader-namespace=stamper-system]
          readinessProbe:
            httpGet: {path: /readyz, port: 8081}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
