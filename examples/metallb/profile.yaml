# `checkout` is a clone of metallb/metallb, or a link to one. The program is its controller, whose webhooks listen on port 9443 of every interface.
apiVersion: handsoff/v2
kind: Profile
name: metallb
operator:
  command: [metallb-controller, --lb-class=example.com/metallb, --port=0, --health-probe-port=$(PORT), --cert-dir=$(WEBHOOK_CERT_DIR)]
  helm: checkout/charts/metallb
  workload: metallb-controller
setup: [pool.yaml]
watches:
  - sample: service.yaml
    filter: {fields: spec.loadBalancerClass=example.com/metallb}
