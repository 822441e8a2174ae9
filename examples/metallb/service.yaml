apiVersion: v1
kind: Service
metadata:
  name: $(NAME)
spec:
  type: LoadBalancer
  loadBalancerClass: example.com/metallb
  selector: {app: web}
  ports: [{port: 80}]
