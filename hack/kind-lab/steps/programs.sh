#!/usr/bin/env bash
# Builds the Go programs that neither Debian nor conda-forge has in a usable version.
set -euo pipefail
# shellcheck source=hack/kind-lab/settings.sh
. "$(dirname "$0")/../settings.sh"

out=$PWD
cd "$src/tools"

# With the main module's compiler flags and versions, most packages are already in Go's build cache.
build() {
  GOWORK=off go build -buildvcs=false -ldflags '-s -w' -o "$out/$1" "$2"
}

build kind sigs.k8s.io/kind
build etcd go.etcd.io/etcd/server/v3
build crictl sigs.k8s.io/cri-tools/cmd/crictl
build coredns ./coredns
build pause ./pause

# The files that kind puts into its own nodes. The module cache does not keep their modes.
kind="$(GOWORK=off go list -m -f '{{.Dir}}' sigs.k8s.io/kind)"
cp -r --no-preserve=mode "$kind/images/base/files" "$out/kind-files"
chmod +x "$out"/kind-files/{usr/local,kind}/bin/*
