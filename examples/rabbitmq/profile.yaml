# `checkout` is a clone of rabbitmq/cluster-operator, or a link to one. Its webhook listens on port 9443 of every interface.
apiVersion: handsoff/v2
kind: Profile
name: rabbitmq
operator:
  command: [rabbitmq-cluster-operator, --metrics-bind-address=0, "--health-probe-bind-address=127.0.0.1:$(PORT)"]
  kustomize: checkout/config/default
watches:
  - sample: rabbitmqcluster.yaml
    ready: object.status.conditions.exists(c, c.type == "AllReplicasReady" && c.status == "True") && object.status.observedGeneration == object.metadata.generation
