apiVersion: apps/v1
kind: Deployment
metadata: {name: manager, namespace: system}
spec:
  template:
    metadata: {labels: {app: manager}}
    spec:
      serviceAccountName: manager
      containers:
        - {name: sidecar, args: [--not-the-managers]}
        - name: manager
          args: [--leader-elect, --metrics-bind-address, ":8443", --webhook-cert-path=/certs, --config=/etc/kettles.yaml, --home=$(HOME_NAMESPACE)]
          env:
            - {name: BREW, value: "yes"}
            - {name: API_TOKEN, value: hunter2hunter2}
            - {name: HOME_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: LICENCE, valueFrom: {secretKeyRef: {name: licence, key: text, optional: true}}}
