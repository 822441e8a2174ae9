#!/usr/bin/env bash
# Runs handsoff under kubetest2's kind deployer. Arguments go to the tester.
# Needs Docker, and kubetest2, kubetest2-kind and kind on PATH.
set -euo pipefail
# shellcheck source=kubetest-config/kubetest2/shared.sh
. "$(dirname "$0")/shared.sh"

# kind's own default is newer than the Kubernetes that handsoff defaults to.
default_image=kindest/node:v1.34.11@sha256:44e222ee2132dab25ff87301682f89eb82c7880ea3a1bf543bfe9708fd08d67d

run_kubetest2 kind \
  --cluster-name="$name" \
  --config="$root/kubetest-config/kind/one-node.yaml" \
  --image-name="${HANDSOFF_NODE_IMAGE:-$default_image}" \
  --kubeconfig="$KUBECONFIG" \
  -- --reuse="$name" "$@"
