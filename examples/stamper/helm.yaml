# Two replicas with leader election on kind, from a chart.
apiVersion: handsoff/v2
kind: Profile
name: stamper
operator:
  build: [../image.sh, stamper]
  helm: {chart: chart, set: {replicas: 2}}
  namespace: stamper-system
  images: {controller: stamper:dev}
watches:
  - sample: configmap.yaml
    filter:
      labels: demo/managed=true
    change: /data/greeting
