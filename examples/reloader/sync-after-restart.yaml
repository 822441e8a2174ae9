# With these two flags Reloader takes what it finds at its start for a change.
apiVersion: handsoff/v2
kind: Profile
name: reloader
operator:
  command: [Reloader, --resource-label-selector=reload=true, --reload-strategy=annotations, --reload-on-create=true, --sync-after-restart]
watches:
  - sample: sample.yaml
    filter:
      labels: reload=true
    change: /data/greeting
