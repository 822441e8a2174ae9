"""Lets two copies of one operator share objects, on every version of kopf."""

import os

import kopf


@kopf.on.startup()
def use_own_prefix(settings, **_):
    """Keep the state under PREFIX, as two operators on one object must."""
    prefix = os.environ["PREFIX"]
    settings.persistence.progress_storage = kopf.AnnotationsProgressStorage(prefix=prefix)
    try:
        storage = kopf.AnnotationsDiffBaseStorage(prefix=prefix)
    except TypeError:  # 0.27 takes the whole key.
        storage = kopf.AnnotationsDiffBaseStorage(name=f"{prefix}/last-handled-configuration")
    settings.persistence.diffbase_storage = storage
