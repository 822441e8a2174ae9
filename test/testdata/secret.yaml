apiVersion: v1
kind: Secret
metadata: {name: sample}
stringData: {password: correct-horse-battery}
