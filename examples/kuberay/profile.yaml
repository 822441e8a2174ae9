# `checkout` is a clone of ray-project/kuberay, or a link to one. Its webhooks listen on port 9443 of every interface.
apiVersion: handsoff/v2
kind: Profile
name: kuberay
operator:
  command: [kuberay-operator, --feature-gates=RayClusterStatusConditions=true, --metrics-addr=0,
    "--health-probe-bind-address=127.0.0.1:$(PORT)", --leader-election-namespace=ray-system]
  kustomize: checkout/ray-operator/config/default-with-webhooks
watches:
  - sample: raycluster.yaml
    ready: object.status.state == "ready"
  - sample: rayjob.yaml
    ready: {unreachable: "it waits for Ray's dashboard"}
  - sample: rayservice.yaml
    ready: {unreachable: "it waits for Ray's dashboard"}
