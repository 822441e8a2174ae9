apiVersion: v1
kind: Pod
metadata: {name: sample}
spec:
  containers: [{name: main, image: example.invalid/main:v1}]
