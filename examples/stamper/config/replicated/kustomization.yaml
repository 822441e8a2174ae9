resources: [../base]
replicas: [{name: stamper, count: 2}]
