#!/usr/bin/env bash
# Installs the node's Debian into the current folder.
set -euo pipefail

packages=(
  systemd kmod mount procps mawk jq
  containerd runc containernetworking-plugins
  conntrack ethtool iproute2 iptables nftables
)

# In a mount namespace of its own, an interrupted run leaves nothing mounted.
unshare --mount mmdebstrap --mode=root --variant=essential \
  --include="${packages[*]}" \
  --dpkgopt=force-unsafe-io \
  --dpkgopt='path-exclude=/usr/share/doc/*' \
  --dpkgopt='path-exclude=/usr/share/locale/*' \
  --dpkgopt='path-exclude=/usr/share/man/*' \
  bookworm "$PWD"

# These are copies of the host's.
rm -f etc/resolv.conf etc/hostname
