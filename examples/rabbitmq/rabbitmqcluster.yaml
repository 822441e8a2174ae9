apiVersion: rabbitmq.com/v1beta1
kind: RabbitmqCluster
metadata:
  name: $(NAME)
spec:
  replicas: 1
  service:
    annotations: {example.com/note: hello}
