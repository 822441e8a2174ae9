apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: manager}
roleRef: {kind: Role, name: manager}
subjects: [{kind: ServiceAccount, name: manager, namespace: system}]
