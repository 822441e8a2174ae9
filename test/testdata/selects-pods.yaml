apiVersion: v1
kind: ConfigMap
metadata: {name: sample}
data: {greeting: hello, selector: role=worker}
