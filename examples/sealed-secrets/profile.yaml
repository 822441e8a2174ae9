# `checkout` is a clone of bitnami-labs/sealed-secrets, or a link to one. The program is its cmd/controller.
apiVersion: handsoff/v2
kind: Profile
name: sealed-secrets
operator:
  command: [sealed-secrets-controller, --update-status, --key-prefix, sealed-secrets-key, "--listen-addr=127.0.0.1:0", "--listen-metrics-addr=127.0.0.1:0"]
  helm: checkout/helm/sealed-secrets
watches:
  - sample: sealedsecret.yaml
