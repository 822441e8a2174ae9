#!/usr/bin/env bash
# Furnishes the engine's new network and mount namespaces, then runs its arguments.
set -euo pipefail

ip link set lo up

# Hides the sockets of any other engine, and takes this one's run-time state with it when it ends.
mount -t tmpfs tmpfs /run

# shadow FILE TEXT makes FILE read as TEXT, and keeps writes to it in this namespace.
shadow() {
  local target copy
  target="$(realpath -m "$1")"
  copy="$(mktemp -p /run)"
  echo "$2" >"$copy"
  # FILE may be a link into the /run that is now hidden.
  [ -e "$target" ] || install -D /dev/null "$target"
  mount --bind "$copy" "$target"
}

# Nothing listens there, so a look-up of an outside name fails at once.
shadow /etc/resolv.conf "nameserver 127.0.0.1"
# dockerd raises this limit for the whole machine if it reads less.
shadow /proc/sys/kernel/keys/root_maxkeys 1000000

mount --make-rshared /
exec "$@"
