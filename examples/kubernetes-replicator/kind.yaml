# As it ships, on kind. `checkout` is a clone of mittwald/kubernetes-replicator, or a link to one. The image is one of yours.
apiVersion: handsoff/v2
kind: Profile
name: kubernetes-replicator
operator:
  helm: checkout/deploy/helm-chart/kubernetes-replicator
  images: {kubernetes-replicator: "kubernetes-replicator:dev"}
watches:
  - sample: configmap.yaml
    filter: {annotations: replicator.v1.mittwald.de/replicate-to}
  - sample: secret.yaml
    filter: {annotations: replicator.v1.mittwald.de/replicate-to}
