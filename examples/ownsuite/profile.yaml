apiVersion: handsoff/v2
kind: Profile
name: stamper
operator:
  build: [go, build, -o, bin/stamper, github.com/handsoff-e2e/handsoff/examples/stamper]
  command: [./bin/stamper]
watches:
  - sample: configmap.yaml
    filter:
      labels: demo/managed=true
