{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: manager}}
