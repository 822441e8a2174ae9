apiVersion: v1
kind: ConfigMap
metadata: {name: sample}
data: {greeting: hello}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: settings}
