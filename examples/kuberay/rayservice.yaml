apiVersion: ray.io/v1
kind: RayService
metadata:
  name: $(NAME)
spec:
  serveConfigV2: |
    applications:
      - {name: shop, import_path: "shop:app"}
  rayClusterConfig:
    headGroupSpec:
      template:
        spec:
          containers:
            - {name: head, image: "example.invalid/ray:v1"}
    workerGroupSpecs:
      - groupName: workers
        replicas: 1
        maxReplicas: 5
        template:
          spec:
            containers:
              - {name: worker, image: "example.invalid/ray:v1"}
