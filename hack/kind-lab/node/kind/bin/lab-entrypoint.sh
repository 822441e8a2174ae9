#!/usr/bin/env bash
# The kubelet insists on some sysctls that hold for the whole machine. This shows it files with the
# values that it wants, so that the host keeps its own, and then hands over to kind's entrypoint.
set -euo pipefail

pretend() {
  local copy="/run/sysctl/$1"
  mkdir -p "$(dirname "$copy")"
  echo "$2" >"$copy"
  mount --bind "$copy" "/proc/sys/$1"
}

pretend kernel/keys/root_maxbytes 25000000
pretend kernel/keys/root_maxkeys 1000000
pretend kernel/panic 10
pretend kernel/panic_on_oops 1
pretend vm/overcommit_memory 1
pretend vm/panic_on_oom 0

exec /usr/local/bin/entrypoint "$@"
