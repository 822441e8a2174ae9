# A second handler with no filter makes every version of kopf annotate every Namespace.
apiVersion: handsoff/v2
kind: Profile
name: kopf
operator:
  command: [kopf, run, --standalone, namespaces.py]
  env: {KOPF_RUN_CLUSTERWIDE: "true", SECOND_HANDLER: "true"}
watches:
  - sample: namespace.yaml
    filter:
      names: ["team-*"]
