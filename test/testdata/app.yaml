apiVersion: demo.example/v1
kind: App
metadata: {name: sample}
spec:
  text: hello
  proxy: {port: 8080}
