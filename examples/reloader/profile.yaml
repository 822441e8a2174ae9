# Reloader listens on port 9090 of every interface; docs/results.md shows how to confine it.
apiVersion: handsoff/v2
kind: Profile
name: reloader
operator:
  command: [Reloader, --resource-label-selector=reload=true, --reload-strategy=annotations]
watches:
  - sample: sample.yaml
    filter:
      labels: reload=true
    change: /data/greeting
