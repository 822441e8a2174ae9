# handsoff as a Sonobuoy plugin, with the stamper example as its operator. See docs/sonobuoy.md.
sonobuoy-config:
  driver: Job
  plugin-name: handsoff
  description: Proves that an operator leaves alone what its filters exclude, and that its writes stay bounded
  result-format: junit
  result-files: [junit_handsoff.xml]
spec:
  name: plugin
  # From `handsoff image`. The recorder's pod uses it too.
  image: handsoff:dev
  imagePullPolicy: IfNotPresent
  command: [/handsoff, sonobuoy]
  env:
    # The image has no folder to write to, and this one is not shared with Sonobuoy's worker.
    - {name: TMPDIR, value: /dev/shm}
  resources:
    requests: {cpu: 100m, memory: 256Mi}
  securityContext:
    runAsNonRoot: true
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    capabilities: {drop: [ALL]}
    seccompProfile: {type: RuntimeDefault}
# Each key becomes a file, all in one folder.
config-map:
  profile.yaml: |
    apiVersion: handsoff/v2
    kind: Profile
    name: stamper
    operator:
      manifests: [operator.yaml]
      images: {controller: stamper:dev}
    watches:
      - sample: configmap.yaml
        filter:
          labels: demo/managed=true
        change: /data/greeting
  configmap.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: sample
      labels:
        demo/managed: "true"
    data:
      greeting: hello
  operator.yaml: |
    apiVersion: v1
    kind: Namespace
    metadata:
      name: stamper-system
      labels:
        pod-security.kubernetes.io/enforce: restricted
    ---
    apiVersion: v1
    kind: ServiceAccount
    metadata: {name: stamper, namespace: stamper-system}
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: stamper}
    rules:
      - apiGroups: [""]
        resources: [configmaps]
        verbs: [list, watch, create, patch, delete]
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: stamper}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: stamper}
    subjects: [{kind: ServiceAccount, name: stamper, namespace: stamper-system}]
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: leader-election, namespace: stamper-system}
    rules:
      - apiGroups: [coordination.k8s.io]
        resources: [leases]
        verbs: [get, create, update]
      - apiGroups: [""]
        resources: [events]
        verbs: [create]
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: leader-election, namespace: stamper-system}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: leader-election}
    subjects: [{kind: ServiceAccount, name: stamper, namespace: stamper-system}]
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: stamper, namespace: stamper-system}
    spec:
      selector:
        matchLabels: {app: stamper}
      template:
        metadata:
          labels: {app: stamper}
        spec:
          serviceAccountName: stamper
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: manager
              image: controller:latest
              args: [--probe=:8081, --leader-namespace=stamper-system]
              readinessProbe:
                httpGet: {path: /readyz, port: 8081}
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
