apiVersion: v1
kind: ConfigMap
metadata:
  name: $(NAME)
  annotations:
    replicator.v1.mittwald.de/replicate-to: $(NAMESPACE)-target
data:
  greeting: hello
---
apiVersion: v1
kind: Namespace
metadata:
  name: $(NAMESPACE)-target
