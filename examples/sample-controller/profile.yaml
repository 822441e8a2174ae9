# It resyncs every 30 s. With `limits: {window: 35s}` that shows as a loop.
apiVersion: handsoff/v2
kind: Profile
name: sample-controller
operator:
  command: [sample-controller, -kubeconfig=$(KUBECONFIG)]
setup: [crd.yaml]
watches:
  - sample: foo.yaml
    change: {path: /spec/replicas, values: [2, 3]}
