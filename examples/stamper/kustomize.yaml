# Two replicas with leader election on kind, from a kustomization.
apiVersion: handsoff/v2
kind: Profile
name: stamper
operator:
  build: [../image.sh, stamper]
  kustomize: config/replicated
  images: {controller: stamper:dev}
watches:
  - sample: configmap.yaml
    filter:
      labels: demo/managed=true
    change: /data/greeting
