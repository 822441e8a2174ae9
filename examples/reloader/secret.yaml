apiVersion: v1
kind: Secret
metadata:
  name: $(NAME)
stringData:
  password: not-a-real-one
---
# Reloader filters Secrets and writes Deployments, so each copy needs one that uses it.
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
            - secretRef: {name: $(NAME)}
