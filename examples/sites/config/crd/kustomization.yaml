resources: [bases/sites.example_sites.yaml]
