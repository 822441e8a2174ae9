#!/usr/bin/env bash
# Real kind on a Debian 12 host that can pull no image. See docs/kind-lab.md.
set -euo pipefail
# shellcheck source=hack/kind-lab/settings.sh
. "$(dirname "$(realpath "$0")")/settings.sh"

usage() {
  echo "usage: $0 up | run COMMAND [ARGUMENT...] | down" >&2
  exit 2
}

# locked lets one caller at a time change the lab. The engine must not inherit the lock.
locked() {
  mkdir -p "$lab"
  flock --close "$lab/lock" "$@"
}

up() {
  locked "$src/up.sh"
}

down() {
  locked "$src/engine.sh" stop
}

# enter replaces this shell with a command that sees the engine's network.
enter() {
  local engine
  engine="$("$src/engine.sh" pid)"
  export HANDSOFF_NODE_IMAGE="$node_image" PATH="$lab/bin:$PATH"
  # The local cluster could not install its binaries from in there.
  export KUBEBUILDER_ASSETS="$lab/kubernetes"
  # Otherwise kubectl caches under ~/.kube.
  export KUBECACHEDIR="${KUBECACHEDIR:-$lab/engine/kubectl-cache}"
  # Bash makes its background jobs ignore INT and QUIT.
  exec nsenter --target "$engine" --net env --default-signal=INT,QUIT -- "$@"
}

# supervise passes signals on to the command, and outlives it.
supervise() {
  enter "$@" <&0 &
  local command=$!
  trap 'kill -TERM $command 2>/dev/null || true' TERM HUP
  # A terminal interrupts the command itself, and a second INT would cut its cleanup short.
  trap '[ -t 0 ] || kill -INT $command 2>/dev/null || true' INT
  while kill -0 "$command" 2>/dev/null; do
    wait "$command" || true
  done
  wait "$command"
}

run() {
  if "$src/engine.sh" pid >/dev/null; then
    up
    enter "$@"
  else
    trap 'exit 130' INT
    trap 'exit 143' TERM HUP
    trap 'trap "" INT TERM HUP; down || say "the engine did not stop cleanly"' EXIT
    up
    supervise "$@"
  fi
}

case "${1:-}" in
  up | down) [ $# -eq 1 ] || usage ;;
  run) [ $# -gt 1 ] || usage ;;
  *) usage ;;
esac
[ "$EUID" -eq 0 ] || die "needs root, to install packages and to start a container engine"
"$@"
