apiVersion: v1
kind: Namespace
metadata:
  name: stamper-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
