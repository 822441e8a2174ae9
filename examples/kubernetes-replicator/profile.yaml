# `checkout` is a clone of mittwald/kubernetes-replicator, or a link to one.
apiVersion: handsoff/v2
kind: Profile
name: kubernetes-replicator
operator:
  command: [kubernetes-replicator, --kubeconfig=$(KUBECONFIG), "--status-addr=127.0.0.1:0"]
  manifests: [checkout/deploy/deployment.yaml, checkout/deploy/rbac.yaml]
watches:
  - sample: configmap.yaml
    filter: {annotations: replicator.v1.mittwald.de/replicate-to}
  - sample: secret.yaml
    filter: {annotations: replicator.v1.mittwald.de/replicate-to}
