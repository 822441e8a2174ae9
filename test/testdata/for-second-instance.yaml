apiVersion: v1
kind: ConfigMap
metadata:
  name: theirs
  labels: {demo/managed: other}
data: {greeting: hello}
