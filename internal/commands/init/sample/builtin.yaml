--- # ConfigMap
data:
  greeting: hello
--- # Secret
stringData:
  greeting: made-up-text
--- # Pod
spec:
  containers:
    - {name: app, image: example.invalid/app:v1}
--- # Service
spec:
  selector: {app: $(NAME)}
  ports:
    - {name: http, port: 80}
--- # PersistentVolumeClaim
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
--- # PersistentVolume
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  csi: {driver: example.invalid, volumeHandle: $(NAME)}
--- # Deployment.apps ReplicaSet.apps StatefulSet.apps DaemonSet.apps
spec:
  selector:
    matchLabels: {app: $(NAME)}
  template:
    metadata:
      labels: {app: $(NAME)}
    spec:
      containers:
        - {name: app, image: example.invalid/app:v1}
--- # Job.batch
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: app, image: example.invalid/app:v1}
--- # CronJob.batch
spec:
  schedule: "0 0 1 1 *"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
            - {name: app, image: example.invalid/app:v1}
--- # Ingress.networking.k8s.io
spec:
  rules:
    - host: $(NAME).example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: app, port: {number: 80}}
--- # IngressClass.networking.k8s.io
spec:
  controller: example.invalid/controller
--- # NetworkPolicy.networking.k8s.io
spec:
  podSelector:
    matchLabels: {app: $(NAME)}
--- # EndpointSlice.discovery.k8s.io
addressType: IPv4
endpoints: []
--- # HorizontalPodAutoscaler.autoscaling
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: $(NAME)}
  maxReplicas: 2
--- # PodDisruptionBudget.policy
spec:
  minAvailable: 1
  selector:
    matchLabels: {app: $(NAME)}
--- # StorageClass.storage.k8s.io
provisioner: example.invalid/volumes
--- # RoleBinding.rbac.authorization.k8s.io ClusterRoleBinding.rbac.authorization.k8s.io
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: $(NAME)}
