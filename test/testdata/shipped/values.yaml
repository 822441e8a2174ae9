# The container's port for its webhooks.
port: 9443
# Whether the CRD has a second version, which is converted by a webhook.
conversion: false
# Whether the webhooks are served by a workload of their own.
split: false
# Whether the container is told which Pod and Deployment are its own, and may read those.
ownPod: false
