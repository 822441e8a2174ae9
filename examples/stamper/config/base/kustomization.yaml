resources: [namespace.yaml, rbac.yaml, deployment.yaml]
