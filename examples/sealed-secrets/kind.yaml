# As it ships, on kind. `checkout` is a clone of bitnami-labs/sealed-secrets, or a link to one. The image is one of yours.
apiVersion: handsoff/v2
kind: Profile
name: sealed-secrets
operator:
  helm: checkout/helm/sealed-secrets
  images: {sealed-secrets-controller: "sealed-secrets-controller:dev"}
watches:
  - sample: sealedsecret.yaml
