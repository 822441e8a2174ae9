#!/usr/bin/env bash
# Builds what is missing or out of date, and starts the engine. lab.sh holds the lock meanwhile.
set -euo pipefail
# shellcheck source=hack/kind-lab/settings.sh
. "$(dirname "$0")/settings.sh"
umask 022

install_packages() {
  local package missing=()
  for package in docker.io iproute2 iptables mmdebstrap; do
    [ "$(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0

  say "installing ${missing[*]}"
  # One unreachable source need not matter. If it does, the installation says so.
  apt-get update --quiet=2 >&2 || true
  # Offline, systemd does not start Debian's docker.service, which would change the firewall.
  DEBIAN_FRONTEND=noninteractive SYSTEMD_OFFLINE=1 \
    apt-get install --yes --quiet=2 --no-install-recommends "${missing[@]}" >&2
}

# contents describes folders of this directory, wherever the repository is checked out.
contents() {
  (cd "$src" && find "$@" -type f -exec sha256sum {} + | LC_ALL=C sort)
}

given_kubernetes() {
  [ -z "${KIND_LAB_KUBERNETES:-}" ] || stat --dereference --format '%n %s %Y' "$KIND_LAB_KUBERNETES"/kube*
}

# step NAME INPUT... runs steps/NAME.sh in an empty $lab/NAME, unless it has already run on these inputs.
step() {
  local name=$1 key started=$SECONDS
  key="$({ cat "$src/steps/$name.sh" && printf '%s\n' "$@"; } | sha256sum)"
  [ "$(key_of "$name")" != "$key" ] || return 0

  say "building $name"
  rm -rf --one-file-system "$lab/$name.key" "${lab:?}/$name"
  mkdir "$lab/$name"
  if ! (cd "$lab/$name" && "$src/steps/$name.sh") </dev/null >"$lab/$name.log" 2>&1; then
    tail -n 20 "$lab/$name.log" >&2
    die "building $name failed; see $lab/$name.log"
  fi
  # Written last, so that an interrupted step counts as not run.
  echo "$key" >"$lab/$name.key"
  say "built $name in $((SECONDS - started)) s"
}

key_of() {
  local name
  for name; do
    cat "$lab/$name.key" 2>/dev/null || true
  done
}

# Steps run in other folders.
[ -z "${KIND_LAB_KUBERNETES:-}" ] || KIND_LAB_KUBERNETES="$(realpath -e "$KIND_LAB_KUBERNETES")"
export KIND_LAB_DIR="$lab"

install_packages
step kubernetes "$kubernetes_version" "$(given_kubernetes)"
step programs "$(contents tools)"
step rootfs

mkdir -p "$lab/bin"
for program in kubernetes/kubectl programs/kind; do
  [ -L "$lab/bin/${program#*/}" ] || ln -s "../$program" "$lab/bin/"
done

"$src/engine.sh" start
step pod-images "$(key_of kubernetes programs rootfs)"
docker image inspect "$node_image" >/dev/null 2>&1 || rm -f "$lab/node-image.key"
step node-image "$(key_of pod-images)" "$(contents node)"
