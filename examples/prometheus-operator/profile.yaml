# `checkout` is a clone of prometheus-operator/prometheus-operator, or a link to one. The program is its cmd/operator.
apiVersion: handsoff/v2
kind: Profile
name: prometheus-operator
operator:
  command: [prometheus-operator, "--web.listen-address=127.0.0.1:$(PORT)", --prometheus-instance-selector=team=a, --alertmanager-instance-selector=team=a]
  manifests: [checkout/example/rbac/prometheus-operator/prometheus-operator-deployment.yaml, checkout/example/rbac/prometheus-operator/prometheus-operator-service-account.yaml,
    checkout/example/rbac/prometheus-operator/prometheus-operator-cluster-role.yaml, checkout/example/rbac/prometheus-operator/prometheus-operator-cluster-role-binding.yaml]
setup: [checkout/example/prometheus-operator-crd]
watches:
  - sample: prometheus.yaml
    filter: {labels: team=a}
  - sample: alertmanager.yaml
    filter: {labels: team=a}
