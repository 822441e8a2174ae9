# The least that a Prow instance must have for the jobs.
plank:
  default_decoration_config_entries:
    - config:
        utility_images: {clonerefs: clonerefs, initupload: initupload, entrypoint: entrypoint, sidecar: sidecar}
        gcs_configuration: {bucket: logs, path_strategy: explicit}
        gcs_credentials_secret: ""
presets:
  - labels: {preset-dind-enabled: "true"}
    env:
      - {name: DOCKER_IN_DOCKER_ENABLED, value: "true"}
    volumes:
      - {name: docker-root, emptyDir: {}}
    volumeMounts:
      - {name: docker-root, mountPath: /var/lib/docker}
