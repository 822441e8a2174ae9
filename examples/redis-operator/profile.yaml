# `checkout` is a clone of OT-CONTAINER-KIT/redis-operator, or a link to one. Its other kinds need a Redis that answers.
apiVersion: handsoff/v2
kind: Profile
name: redis-operator
operator:
  command: [redis-operator, manager, --metrics-bind-address=0, "--health-probe-bind-address=127.0.0.1:$(PORT)", --enable-webhooks=false]
  kustomize: checkout/config/default
watches:
  - sample: redis.yaml
    filter: {annotations: "redis.opstreelabs.in/skip-reconcile!=true"}
