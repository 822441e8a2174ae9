apiVersion: v1
kind: Secret
metadata:
  name: sample
stringData:
  password: not-a-real-one
