resources: [../crd, ../rbac, ../manager]
