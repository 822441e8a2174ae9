# The operator in a pod on kind, from plain manifests.
apiVersion: handsoff/v2
kind: Profile
name: stamper
operator:
  build: [../image.sh, stamper]
  manifests: [config/base]
  images: {controller: stamper:dev}
watches:
  - sample: configmap.yaml
    filter:
      labels: demo/managed=true
    change: /data/greeting
