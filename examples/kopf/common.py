"""What both example operators need, on every version of kopf."""

import os

import kopf
import yaml


@kopf.on.login()
def login(**_):
    """Read the kubeconfig, which kopf 0.x cannot do without a client library."""
    with open(os.environ["KUBECONFIG"]) as file:
        config = yaml.safe_load(file)
    cluster, user = config["clusters"][0]["cluster"], config["users"][0]["user"]
    return kopf.ConnectionInfo(
        server=cluster["server"],
        ca_data=cluster["certificate-authority-data"].encode(),
        token=user["token"],
    )


@kopf.on.startup()
def use_own_prefix(settings, **_):
    """Keep the state under PREFIX, as two operators on one object must."""
    prefix = os.environ.get("PREFIX")
    if not prefix:
        return
    settings.persistence.progress_storage = kopf.AnnotationsProgressStorage(prefix=prefix)
    try:
        storage = kopf.AnnotationsDiffBaseStorage(prefix=prefix)
    except TypeError:  # 0.27 takes the whole key.
        storage = kopf.AnnotationsDiffBaseStorage(name=f"{prefix}/last-handled-configuration")
    settings.persistence.diffbase_storage = storage
