# Ordinary handlers on a Secret, with a finalizer, which takes kopf through the families after scope and size.
apiVersion: handsoff/v2
kind: Profile
name: kopf
operator:
  command: [kopf, run, --standalone, --all-namespaces, lifecycle.py]
watches:
  - sample: secret.yaml
    filter:
      labels: app=wanted
