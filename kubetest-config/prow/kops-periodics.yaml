# The wrapper is each job's own command: the image's runner.sh does not wait for a cleanup after a signal.
periodics:
  - name: ci-handsoff-e2e-kops-aws
    interval: 24h
    decorate: true
    # The grace period covers the provider's timeouts for the dump and the deletion.
    decoration_config: {timeout: 2h, grace_period: 40m}
    extra_refs:
      - {org: handsoff-e2e, repo: handsoff, base_ref: main}
    spec:
      containers:
        - image: us-central1-docker.pkg.dev/k8s-staging-test-infra/images/kubekins-e2e:v20260810-7619858115-master
          command: [hack/ginkgo-e2e.sh]
          args:
            - --boskos=http://boskos.test-pods.svc.cluster.local
            - --lease=aws-account
            - --via=kubetest-config/prow/prepare-kops.sh
            - --
            - --provider=kops
            - --cluster-config=kubetest-config/kops/aws.yaml
            - --profile=examples/stamper/profile.yaml
          env:
            - {name: KOPS_VERSION, value: 1.37.0}
            - {name: AWS_REGION, value: us-east-2}
            # The CIDRs from which the build cluster reaches the internet.
            - name: HANDSOFF_KOPS_ADMIN_ACCESS
              valueFrom:
                configMapKeyRef: {name: handsoff-kops, key: admin-access}
          resources:
            requests: {cpu: "4", memory: 8Gi}
            limits: {cpu: "4", memory: 8Gi}

  - name: ci-handsoff-e2e-kops-gce
    interval: 24h
    decorate: true
    # The grace period covers the provider's timeouts for the dump and the deletion.
    decoration_config: {timeout: 2h, grace_period: 40m}
    extra_refs:
      - {org: handsoff-e2e, repo: handsoff, base_ref: main}
    spec:
      # Bind it to a Google service account that may administer the projects in the pool.
      serviceAccountName: handsoff-kops
      # That binding needs no token file, and an unprivileged pod could not hide one from the operator.
      automountServiceAccountToken: false
      containers:
        - image: us-central1-docker.pkg.dev/k8s-staging-test-infra/images/kubekins-e2e:v20260810-7619858115-master
          command: [hack/ginkgo-e2e.sh]
          args:
            - --boskos=http://boskos.test-pods.svc.cluster.local
            - --lease=gce-project
            - --via=kubetest-config/prow/prepare-kops.sh
            - --
            - --provider=kops
            - --cluster-config=kubetest-config/kops/gce.yaml
            - --profile=examples/stamper/profile.yaml
          env:
            - {name: KOPS_VERSION, value: 1.37.0}
            # The CIDRs from which the build cluster reaches the internet.
            - name: HANDSOFF_KOPS_ADMIN_ACCESS
              valueFrom:
                configMapKeyRef: {name: handsoff-kops, key: admin-access}
          resources:
            requests: {cpu: "4", memory: 8Gi}
            limits: {cpu: "4", memory: 8Gi}
