apiVersion: v1
kind: List
metadata: {resourceVersion: ""}
items:
  - apiVersion: v1
    kind: Pod
    metadata:
      name: billing-7d9f-abcde
      namespace: finance
      uid: 6f1c2a10-0000-4000-8000-000000000001
      resourceVersion: "90210"
      creationTimestamp: "2024-05-01T10:00:00Z"
      labels: {app: billing, canary: true}
      ownerReferences:
        - {apiVersion: apps/v1, kind: ReplicaSet, name: billing-7d9f, uid: 6f1c2a10-0000-4000-8000-000000000002, controller: true}
      managedFields:
        - {manager: kubelet, operation: Update, apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {"f:status": {}}}
    spec:
      serviceAccountName: billing
      priority: 1000
      priorityClassName: business
      nodeName: worker-3
      containers: [{name: main, image: example.invalid/billing:v7}]
    status: {phase: Running, qosClass: BestEffort}
  - apiVersion: v1
    kind: Service
    metadata: {name: billing, namespace: finance}
    spec: {clusterIP: 172.20.0.9, clusterIPs: [172.20.0.9], ports: [{port: 80}]}
