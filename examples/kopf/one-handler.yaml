# With its one filtered handler, kopf 0.27 annotates every Namespace. Later versions pass.
apiVersion: handsoff/v2
kind: Profile
name: kopf
operator:
  command: [kopf, run, --standalone, namespaces.py]
  env: {KOPF_RUN_CLUSTERWIDE: "true"}
watches:
  - sample: namespace.yaml
    filter:
      names: ["team-*"]
