apiVersion: metallb.io/v1beta1
kind: IPAddressPool
metadata: {name: benchmarks, namespace: default}
spec:
  addresses: [198.18.0.0/20]
