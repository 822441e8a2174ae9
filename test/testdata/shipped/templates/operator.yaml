apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: faulty}
rules:
  - {apiGroups: [demo.example], resources: [widgets], verbs: [get, list, watch, patch]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [certificate], verbs: [get, update]}
  - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations], verbs: [patch]}
  {{- if .Values.ownPod }}
  - {apiGroups: [""], resources: [pods], verbs: [get]}
  - {apiGroups: [apps], resources: [deployments], verbs: [get]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: faulty}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: faulty}
subjects:
  - {kind: ServiceAccount, name: faulty, namespace: {{ .Release.Namespace }} }
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {selector: demo/managed=true}
{{- range $name := ternary (list "faulty" "admitter") (list "faulty") .Values.split }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
spec:
  selector:
    matchLabels: {app: {{ $name }} }
  template:
    metadata:
      labels: {app: {{ $name }} }
    spec:
      serviceAccountName: {{ $name }}
      containers:
        - name: manager
          image: faulty:dev
          ports: [{name: webhook, containerPort: {{ $.Values.port }} }]
          env:
            - {name: WEBHOOK_PORT, value: "{{ $.Values.port }}"}
            - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
            - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            {{- if $.Values.ownPod }}
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: POD_UID, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}
            - {name: DEPLOYMENT, value: {{ $name }} }
            {{- end }}
            - {name: SELECTOR, valueFrom: {configMapKeyRef: {name: settings, key: selector}}}
          volumeMounts: [{name: certificate, mountPath: /var/faulty/certs}]
      volumes: [{name: certificate, secret: {secretName: certificate}}]
{{- end }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: check
  annotations: {helm.sh/hook: post-install}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: check, image: "check:dev"}]
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: faulty}
