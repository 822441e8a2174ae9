namespace: kettles-system
namePrefix: kettles-
resources: [../manager, ../rbac, ../webhook]
patches:
  - target: {kind: Deployment}
    patch: '- {op: add, path: /spec/template/spec/containers/1/args/-, value: --boil}'
