# `checkout` is a clone of cert-manager/trust-manager, or a link to one. The program is its cmd/trust-manager.
apiVersion: handsoff/v2
kind: Profile
name: trust-manager
operator:
  command: [trust-manager, --trust-namespace=cert-manager, --leader-elect=false, --metrics-port=0, --readiness-probe-port=$(PORT),
    --webhook-host=127.0.0.1, --webhook-port=$(WEBHOOK_PORT), --webhook-certificate-dir=$(WEBHOOK_CERT_DIR)]
  helm: checkout/deploy/charts/trust-manager
watches:
  - sample: bundle.yaml
