apiVersion: demo.example/v1
kind: Widget
metadata: {name: sample}
spec: {mode: auto, size: 1, text: hello}
