resources: [manager.yaml]
