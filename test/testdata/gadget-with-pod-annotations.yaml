apiVersion: demo.example/v1
kind: Gadget
metadata: {name: sample}
spec:
  podAnnotations: {example.com/note: hello}
