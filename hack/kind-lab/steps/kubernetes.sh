#!/usr/bin/env bash
# Collects the Kubernetes binaries, from conda-forge unless a folder of them is given.
set -euo pipefail
# shellcheck source=hack/kind-lab/settings.sh
. "$(dirname "$0")/../settings.sh"

from="${KIND_LAB_KUBERNETES:-}"
if [ -z "$from" ]; then
  command -v micromamba >/dev/null ||
    die "install micromamba, or set KIND_LAB_KUBERNETES to a folder with the server binaries of Kubernetes $kubernetes_version"
  micromamba create --yes --quiet --prefix "$PWD/conda" --override-channels --channel conda-forge \
    "kubernetes-server=$kubernetes_version" "kubernetes-client=$kubernetes_version"
  from=conda/bin
fi

install "$from"/{kubeadm,kubelet,kubectl,kube-apiserver,kube-controller-manager,kube-scheduler,kube-proxy} .
rm -rf conda

found="$(./kubeadm version --output short)"
[ "$found" = "v$kubernetes_version" ] || die "$from holds Kubernetes $found, not v$kubernetes_version"

# The names that kubeadm will ask the node for. Without a version, it would look one up.
./kubeadm config images list --kubernetes-version "$found" >images.txt
