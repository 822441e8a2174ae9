"""Handlers for a Secret's whole life. They do nothing, so every write is kopf's own."""

import kopf

WANTED = {"app": "wanted"}


@kopf.on.create("", "v1", "secrets", labels=WANTED)
@kopf.on.update("", "v1", "secrets", labels=WANTED)
@kopf.on.delete("", "v1", "secrets", labels=WANTED)
def handle(**_):
    pass
