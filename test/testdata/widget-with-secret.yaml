apiVersion: demo.example/v1
kind: Widget
metadata: {name: $(NAME)}
spec: {mode: auto, size: 1, text: hello}
---
apiVersion: v1
kind: Secret
metadata: {name: $(NAME)}
stringData: {password: correct-horse-battery & staple}
