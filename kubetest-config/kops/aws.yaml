# A cluster on AWS for `provider: kops`; docs/kops.md has every key.
# The job sets KOPS_STATE_STORE (s3://BUCKET), HANDSOFF_KOPS_ADMIN_ACCESS and the AWS credentials.
apiVersion: handsoff/v1
kind: KopsCluster
cloud: aws
zones: [us-east-2a]
# The release that each minor version stands for. These are the ones that kops 1.37 recommends.
releases: [1.32.13, 1.33.13, 1.34.11, 1.35.8, 1.36.4]
flags:
  - --control-plane-size=m6i.large
  - --control-plane-volume-size=48
  - --node-count=2
  - --node-size=t3.medium
  - --node-volume-size=48
  - --networking=cilium
