apiVersion: demo.example/v1
kind: Gadget
metadata: {name: by-hand}
spec: {mode: manual, text: hello}
