# shellcheck shell=bash disable=SC2034
# What all scripts of the lab agree on. Sourced.

src="$(dirname "$(realpath "${BASH_SOURCE[0]}")")"
lab="$(realpath -m "${KIND_LAB_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/handsoff/kind-lab}")"

# Later versions do not start on a host with cgroup v1.
kubernetes_version=1.34.3
node_image="kind-lab/node:v$kubernetes_version"

# Nothing in the caller's environment may turn docker or kind to another engine.
export DOCKER_HOST="unix://$lab/engine/docker.sock" KIND_EXPERIMENTAL_PROVIDER=docker
unset DOCKER_CONTEXT DOCKER_TLS DOCKER_TLS_VERIFY DOCKER_API_VERSION

say() {
  echo "kind-lab: $*" >&2
}

die() {
  say "$@"
  exit 1
}
