apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: $(NAME)
spec:
  entrypoint: python job.py
  rayClusterSpec:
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
