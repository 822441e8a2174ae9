# This claims a clause that Reloader's flags lack, so it fails scope/updated.
apiVersion: handsoff/v2
kind: Profile
name: reloader
operator:
  command: [Reloader, --resource-label-selector=reload=true, --reload-strategy=annotations]
watches:
  - sample: sample.yaml
    filter:
      labels: reload=true,tier!=db
    change: /data/greeting
