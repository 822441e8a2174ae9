apiVersion: v1
kind: Secret
metadata:
  name: $(NAME)
  annotations:
    replicator.v1.mittwald.de/replicate-to: $(NAMESPACE)-target
stringData:
  password: not-a-real-one
---
apiVersion: v1
kind: Namespace
metadata:
  name: $(NAMESPACE)-target
