# kopf 0.27 annotates pods in every namespace, whatever `when` says. Later versions pass.
apiVersion: handsoff/v2
kind: Profile
name: kopf
operator:
  command: [kopf, run, --standalone, teams.py]
  env: {KOPF_RUN_CLUSTERWIDE: "true"}
watches:
  - sample: pod.yaml
    filter:
      namespaces: ["teamname-*-pr-featurename"]
