# Two copies of kopf 0.27 store each other's annotation until the API server refuses. Later versions pass.
apiVersion: handsoff/v2
kind: Profile
name: kopf
operator:
  command: [kopf, run, --standalone, prefix.py, pods.py]
  env: {KOPF_RUN_CLUSTERWIDE: "true", PREFIX: first.example}
neighbours:
  - name: second
    command: [kopf, run, --standalone, prefix.py, pods.py]
    env: {KOPF_RUN_CLUSTERWIDE: "true", PREFIX: second.example}
watches:
  - sample: pod.yaml
    filter:
      labels: app=dontmatchanything
