# The same as profile.yaml with a Secret, which the secret family needs.
apiVersion: handsoff/v2
kind: Profile
name: reloader
operator:
  command: [Reloader, --resource-label-selector=reload=true, --reload-strategy=annotations]
watches:
  - sample: secret.yaml
    filter:
      labels: reload=true
