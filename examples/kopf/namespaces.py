"""A filtered handler on Namespaces, and with SECOND_HANDLER one that has no filter."""

import os

import kopf


def belongs_to_team(name, **_):
    return name.startswith("team-")


@kopf.on.field("", "v1", "namespaces", field="metadata.annotations", when=belongs_to_team)
def annotated(**_):
    pass


if os.environ.get("SECOND_HANDLER"):

    @kopf.on.delete("", "v1", "namespaces", optional=True)
    def deleted(**_):
        pass
