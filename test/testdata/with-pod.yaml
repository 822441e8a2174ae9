apiVersion: v1
kind: ConfigMap
metadata: {name: $(NAME)}
data: {greeting: hello}
---
apiVersion: v1
kind: Pod
metadata:
  name: $(NAME)
  labels: {app: $(NAME)}
spec:
  containers: [{name: main, image: example.invalid/main:v1}]
