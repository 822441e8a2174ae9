#!/usr/bin/env bash
# Runs `ginkgo -p ./e2e` for a CI job, which may be aborted at any moment. See docs/ci.md.
set -euo pipefail
trap 'exit 1' INT TERM HUP
root="$(cd "$(dirname "$0")/.." && pwd)"
ARTIFACTS="$(realpath -m "${ARTIFACTS:-$root/_artifacts}")"
export ARTIFACTS CGO_ENABLED="${CGO_ENABLED:-0}"
cd "$root"

# Not even Go is needed for the first failing report.
if [[ ${1:-} != -h && ${1:-} != --help ]]; then
  mkdir -p "$ARTIFACTS"
  rm -f "$ARTIFACTS"/{report.json,junit_wrapper.xml}
  cp hack/ginkgo-e2e/unstarted.xml "$ARTIFACTS/junit_handsoff.xml"
fi

flock hack/ginkgo-e2e go build -o bin/ginkgo-e2e ./hack/ginkgo-e2e
exec bin/ginkgo-e2e "$@"
