apiVersion: samplecontroller.k8s.io/v1alpha1
kind: Foo
metadata:
  name: $(NAME)
spec: {deploymentName: $(NAME), replicas: 1}
