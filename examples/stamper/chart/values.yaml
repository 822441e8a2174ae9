image: controller:latest
replicas: 1
