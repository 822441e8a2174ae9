apiVersion: apps/v1
kind: Deployment
metadata:
  name: $(NAME)
spec:
  replicas: 1
  selector:
    matchLabels: {app: $(NAME)}
  template:
    metadata:
      labels: {app: $(NAME)}
    spec:
      containers:
        - {name: main, image: "example.invalid/main:v1"}
