apiVersion: handsoff/v2
kind: Profile
name: stamper
operator:
  build: [go, build, -o, bin/stamper, .]
  command: [./bin/stamper, --kubeconfig=$(KUBECONFIG), --probe=127.0.0.1:$(PORT), --leader-namespace=stamper-system]
  rbac: [config/base/rbac.yaml]
watches:
  - sample: configmap.yaml
    filter:
      labels: demo/managed=true
    change: /data/greeting
