# The program is k8s.io/sample-controller.
apiVersion: handsoff/v2
kind: Profile
name: sample-controller
operator:
  command: [sample-controller, -kubeconfig=$(KUBECONFIG)]
setup: [crd.yaml]
watches:
  - sample: foo.yaml
    change: {path: /spec/replicas, values: [2, 3]}
