#!/usr/bin/env bash
# Starts and stops the lab's own dockerd, or prints its pid.
set -euo pipefail
# shellcheck source=hack/kind-lab/settings.sh
. "$(dirname "$0")/settings.sh"

state="$lab/engine"
# Named after the folder, so that two labs on one host leave each other alone.
cgroup="kind-lab-$(sha256sum <<<"$lab" | cut -c 1-8)"

# pid fails unless the engine runs. After a crash or a reboot, the number may be another process's.
pid() {
  local pid
  pid="$(cat "$state/dockerd.pid" 2>/dev/null)" &&
    grep --quiet --no-messages --null-data --line-regexp --fixed-strings -- "--pidfile=$state/dockerd.pid" "/proc/$pid/cmdline" &&
    echo "$pid"
}

answers() {
  docker version >/dev/null 2>&1
}

gone() {
  ! grep --quiet --no-messages . "/proc/$1/cmdline"
}

# eventually tries a command for a minute.
eventually() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    [ "$SECONDS" -lt "$deadline" ] || return 1
    sleep 0.2
  done
}

start() {
  if ! pid >/dev/null; then
    say "starting the engine"
    mkdir -p "$state"
    rm -f "$state/dockerd.pid"
    setsid --fork unshare --net --mount --propagation slave \
      env --ignore-environment --default-signal --chdir / PATH="$src/engine/bin:/usr/sbin:/usr/bin" \
      "$src/engine/isolate.sh" dockerd \
      --config-file="$src/engine/daemon.json" \
      --host="$DOCKER_HOST" \
      --pidfile="$state/dockerd.pid" \
      --data-root="$state/data" \
      --cgroup-parent="/$cgroup" \
      </dev/null >"$lab/engine.log" 2>&1
  fi
  if ! eventually answers; then
    tail -n 20 "$lab/engine.log" >&2
    die "the engine does not answer; see $lab/engine.log"
  fi
}

stop() {
  local engine root
  if engine="$(pid)"; then
    say "stopping the engine"
    # Unlike `kind delete`, this opens no kubeconfig.
    docker ps --all --quiet | xargs --no-run-if-empty docker rm --force --volumes >/dev/null ||
      say "some containers could not be removed"
    kill "$engine"
    eventually gone "$engine" || die "the engine, pid $engine, does not stop; see $lab/engine.log"
  fi
  # Version 2 of cgroups has one tree, and version 1 has one for each controller.
  for root in "/sys/fs/cgroup/$cgroup" /sys/fs/cgroup/*/"$cgroup"; do
    [ ! -d "$root" ] || find "$root" -type d -delete
  done
}

case "${1:-}" in
  start | stop | pid) "$1" ;;
  *) die "usage: $0 start | stop | pid" ;;
esac
