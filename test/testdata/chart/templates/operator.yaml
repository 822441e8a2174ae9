apiVersion: v1
kind: Namespace
metadata:
  name: {{ .Release.Namespace }}
  labels:
    pod-security.kubernetes.io/enforce: {{ .Values.level }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ .Release.Name }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects:
  - kind: ServiceAccount
    name: default
    namespace: {{ .Release.Namespace }}
---
apiVersion: apps/v1
kind: {{ .Values.kind }}
metadata: {name: faulty}
spec:
  selector:
    matchLabels: {app: faulty}
  template:
    metadata:
      labels: {app: faulty}
    spec:
      containers:
        - name: manager
          image: {{ .Values.image }}
          args: {{ toJson .Values.args }}
      {{- if .Values.webhook }}
          readinessProbe:
            tcpSocket: {port: 9443}
            initialDelaySeconds: {{ .Values.readyAfter }}
            periodSeconds: 1
          volumeMounts: [{name: certificate, mountPath: /tmp/k8s-webhook-server/serving-certs}]
      volumes: [{name: certificate, secret: {secretName: certificate}}]
      {{- end }}
