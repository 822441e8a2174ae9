apiVersion: redis.redis.opstreelabs.in/v1beta2
kind: Redis
metadata:
  name: $(NAME)
spec:
  kubernetesConfig: {image: "example.invalid/redis:v7"}
  storage:
    volumeClaimTemplate:
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 1Gi}}
