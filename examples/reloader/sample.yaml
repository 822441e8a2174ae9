apiVersion: v1
kind: ConfigMap
metadata:
  name: $(NAME)
data:
  greeting: hello
---
# Reloader filters ConfigMaps and writes Deployments, so each copy needs one that uses it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: $(NAME)
  annotations:
    reloader.stakater.com/auto: "true"
spec:
  replicas: 0
  selector:
    matchLabels: {app: $(NAME)}
  template:
    metadata:
      labels: {app: $(NAME)}
    spec:
      containers:
        - name: main
          image: example.invalid/main:v1
          envFrom:
            - configMapRef: {name: $(NAME)}
