# One periodic for each Kubernetes minor version, since Prow has no matrix of its own.
periodics:
  - name: ci-handsoff-e2e-kind-1-34
    interval: 24h
    decorate: true
    decoration_config: {timeout: 45m, grace_period: 5m}
    extra_refs:
      - {org: handsoff-e2e, repo: handsoff, base_ref: main}
    labels:
      preset-dind-enabled: "true"
    spec:
      containers:
        - image: &krte gcr.io/k8s-staging-test-infra/krte:v20260810-7619858115-master
          command: [wrapper.sh, hack/ginkgo-e2e.sh]
          args: [--, --provider=kind, --kubernetes-version=1.34, --profile=examples/stamper/manifests.yaml]
          securityContext: {privileged: true}
          resources: &resources
            requests: {cpu: "4", memory: 8Gi}
            limits: {cpu: "4", memory: 8Gi}

  - name: ci-handsoff-e2e-kind-1-35
    interval: 24h
    decorate: true
    decoration_config: {timeout: 45m, grace_period: 5m}
    extra_refs:
      - {org: handsoff-e2e, repo: handsoff, base_ref: main}
    labels:
      preset-dind-enabled: "true"
    spec:
      containers:
        - image: *krte
          command: [wrapper.sh, hack/ginkgo-e2e.sh]
          args: [--, --provider=kind, --kubernetes-version=1.35, --profile=examples/stamper/manifests.yaml]
          securityContext: {privileged: true}
          resources: *resources

  - name: ci-handsoff-e2e-kind-1-36
    interval: 24h
    decorate: true
    decoration_config: {timeout: 45m, grace_period: 5m}
    extra_refs:
      - {org: handsoff-e2e, repo: handsoff, base_ref: main}
    labels:
      preset-dind-enabled: "true"
    spec:
      containers:
        - image: *krte
          command: [wrapper.sh, hack/ginkgo-e2e.sh]
          args: [--, --provider=kind, --kubernetes-version=1.36, --profile=examples/stamper/manifests.yaml]
          securityContext: {privileged: true}
          resources: *resources

  - name: ci-handsoff-e2e-kind-1-37
    interval: 24h
    decorate: true
    decoration_config: {timeout: 45m, grace_period: 5m}
    extra_refs:
      - {org: handsoff-e2e, repo: handsoff, base_ref: main}
    labels:
      preset-dind-enabled: "true"
    spec:
      containers:
        - image: *krte
          command: [wrapper.sh, hack/ginkgo-e2e.sh]
          args: [--, --provider=kind, --kubernetes-version=1.37, --profile=examples/stamper/manifests.yaml]
          securityContext: {privileged: true}
          resources: *resources
