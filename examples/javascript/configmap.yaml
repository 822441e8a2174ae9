apiVersion: v1
kind: ConfigMap
metadata:
  name: sample
  labels:
    demo/managed: "true"
data:
  greeting: hello
