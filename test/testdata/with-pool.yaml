apiVersion: v1
kind: ConfigMap
metadata: {name: $(NAME)}
data: {greeting: hello}
---
apiVersion: demo.example/v1
kind: Widget
metadata: {name: $(NAME)}
spec: {mode: auto, size: 1, text: hello}
