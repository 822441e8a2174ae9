apiVersion: demo.example/v1
kind: Gadget
metadata: {name: sample}
spec: {mode: auto, text: hello}
