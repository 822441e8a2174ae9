#!/usr/bin/env bash
# Runs a command with loopback as its only network, a scratch home and none of the caller's variables.
# Nearly every kops command would otherwise call a cloud, or a metadata address.
set -euo pipefail

home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT

unshare --map-root-user --net sh -c 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"' sh \
  env -i PATH="$PATH" HOME="$home" AWS_EC2_METADATA_DISABLED=true "$@"
