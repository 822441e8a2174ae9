apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: shopkeeper, namespace: shop}
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, patch, delete]}
  - {apiGroups: [apps], resources: ["*"], verbs: [get]}
