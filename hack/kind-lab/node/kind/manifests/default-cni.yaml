# kind fills in the pod subnet only if it finds the next line.
# would you kindly template this file
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: kind-lab-network
  namespace: kube-system
spec:
  selector:
    matchLabels:
      app: kind-lab-network
  template:
    metadata:
      labels:
        app: kind-lab-network
    spec:
      hostNetwork: true
      priorityClassName: system-node-critical
      # It may already watch nodes.
      serviceAccountName: kube-proxy
      terminationGracePeriodSeconds: 1
      tolerations:
        - operator: Exists
      containers:
        - name: agent
          image: "@KUBE_PROXY_IMAGE@"
          imagePullPolicy: Never
          command: [sh, /kind/network/agent.sh]
          env:
            - name: POD_SUBNET
              value: "{{ .PodSubnet }}"
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          securityContext:
            capabilities:
              add: [NET_ADMIN, NET_RAW]
          volumeMounts:
            - {name: agent, mountPath: /kind/network, readOnly: true}
            - {name: kubectl, mountPath: /usr/bin/kubectl, readOnly: true}
            - {name: cni, mountPath: /etc/cni/net.d}
      volumes:
        - {name: agent, hostPath: {path: /kind/network}}
        - {name: kubectl, hostPath: {path: /usr/bin/kubectl}}
        - {name: cni, hostPath: {path: /etc/cni/net.d}}
