apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: $(NAME)
spec:
  selector:
    matchLabels: {app: $(NAME)}
  template:
    metadata:
      labels: {app: $(NAME)}
    spec:
      containers:
        - {name: main, image: "example.invalid/main:v1"}
