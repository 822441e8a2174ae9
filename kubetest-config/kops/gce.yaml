# A cluster on GCE for `provider: kops`; docs/kops.md has every key.
# The job sets KOPS_STATE_STORE (gs://BUCKET), HANDSOFF_KOPS_PROJECT, HANDSOFF_KOPS_ADMIN_ACCESS and the Google credentials.
apiVersion: handsoff/v1
kind: KopsCluster
cloud: gce
zones: [us-central1-b]
# The release that each minor version stands for. These are the ones that kops 1.37 recommends.
releases: [1.32.13, 1.33.13, 1.34.11, 1.35.8, 1.36.4]
flags:
  - --control-plane-size=e2-standard-2
  - --control-plane-volume-size=48
  - --node-count=2
  - --node-size=e2-medium
  - --node-volume-size=48
  - --networking=cilium
  # A leased project may not let the job make service accounts. In a project of your own, drop this line.
  - --gce-service-account=default
