"""A handler on pods, filtered by a glob on their namespace."""

import fnmatch

import kopf


def in_preview(namespace, **_):
    return fnmatch.fnmatch(namespace, "teamname-*-pr-featurename")


@kopf.on.create("", "v1", "pods", when=in_preview)
def created(**_):
    pass
