apiVersion: v1
kind: ConfigMap
metadata: {name: $(NAME)}
data: {greeting: hello}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: $(NAME)}
spec:
  selector: {matchLabels: {app: $(NAME)}}
  template:
    metadata: {labels: {app: $(NAME)}}
    spec:
      containers:
        - {name: main, image: example.invalid/main:v1, envFrom: [{configMapRef: {name: $(NAME)}}]}
