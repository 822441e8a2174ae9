#!/usr/bin/env bash
# Runs handsoff under kubetest2's kind deployer. Arguments go to the tester.
# Needs Docker, and kubetest2, kubetest2-kind and kind on PATH.
set -euo pipefail
# shellcheck source=kubetest-config/kubetest2/shared.sh
. "$(dirname "$0")/shared.sh"

run_kubetest2 kind \
  --cluster-name="$name" \
  --config="$root/kubetest-config/kind/one-node.yaml" \
  --image-name="${HANDSOFF_NODE_IMAGE:-}" \
  --kubeconfig="$KUBECONFIG" \
  -- --reuse="$name" "$@"
