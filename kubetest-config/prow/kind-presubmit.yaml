presubmits:
  handsoff-e2e/handsoff:
    - name: pull-handsoff-e2e-kind
      always_run: true
      decorate: true
      decoration_config:
        timeout: 45m
        # Prow's default of 15 s is too short to dump the logs and delete the cluster.
        grace_period: 5m
      labels:
        preset-dind-enabled: "true"
      spec:
        containers:
          - image: gcr.io/k8s-staging-test-infra/krte:v20260810-7619858115-master
            # wrapper.sh starts Docker, and passes INT and TERM on as TERM.
            command: [wrapper.sh, hack/ginkgo-e2e.sh]
            args:
              - --
              - --provider=kind
              - --profile=examples/stamper/manifests.yaml
            securityContext:
              privileged: true
            resources:
              requests: {cpu: "4", memory: 8Gi}
              limits: {cpu: "4", memory: 8Gi}
