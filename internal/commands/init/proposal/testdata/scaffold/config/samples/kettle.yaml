apiVersion: tea.example.com/v1
kind: Kettle
metadata: {name: blank, labels: {shelf: top}}
spec:
