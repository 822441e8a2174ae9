# The program is in handsoff's cache, under kubernetes/VERSION. Put that folder on PATH.
apiVersion: handsoff/v2
kind: Profile
name: deployment-controller
operator:
  command: [kube-controller-manager, --kubeconfig=$(KUBECONFIG), --controllers=deployment, --secure-port=0, --leader-elect=false]
watches:
  - sample: deployment.yaml
    change: {path: /spec/replicas, values: [2, 3]}
