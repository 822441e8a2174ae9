# The program is in handsoff's cache, under kubernetes/VERSION. Put that folder on PATH.
apiVersion: handsoff/v2
kind: Profile
name: statefulset-controller
operator:
  command: [kube-controller-manager, --controllers=statefulset, --kubeconfig=$(KUBECONFIG), --secure-port=0, --leader-elect=false]
watches:
  - sample: statefulset.yaml
