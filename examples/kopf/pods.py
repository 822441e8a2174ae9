"""Two handlers on pods, each with a label filter."""

import kopf

WANTED = {"app": "dontmatchanything"}


@kopf.on.create("", "v1", "pods", labels=WANTED)
def created(**_):
    pass


@kopf.on.event("", "v1", "pods", labels=WANTED)
def seen(**_):
    pass
