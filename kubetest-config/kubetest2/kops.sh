#!/usr/bin/env bash
# Runs handsoff under kubetest2's kops deployer: kops.sh aws|gce [TESTER FLAGS]
# Needs the cloud's credentials, and kubetest2 and kubetest2-kops on PATH.
# On GCE the deployer leases a project from Boskos, unless $HANDSOFF_KOPS_PROJECT names one.
set -euo pipefail
cloud="${1:?name the cloud, aws or gce}"
# Without it, the deployer asks an outside service for this machine's address.
access="${HANDSOFF_KOPS_ADMIN_ACCESS:?set it to the CIDR from which this machine reaches the cluster}"
# shellcheck source=kubetest-config/kubetest2/shared.sh
. "$(dirname "$0")/shared.sh"

# The name is the same in each run, so that the deployer finds in $KOPS_STATE_STORE what the last one leaked.
# It hands over no kubeconfig itself, but gives what --env sets to both kops and the tester.
run_kubetest2 kops \
  --cloud-provider="$cloud" \
  --cluster-name="${JOB_NAME:-handsoff-$(id -un)}.k8s.local" \
  --gcp-project="${HANDSOFF_KOPS_PROJECT:-}" \
  --kops-version="${KOPS_VERSION:-1.37.0}" \
  --kubernetes-version="${KUBERNETES_VERSION:-v1.34.3}" \
  --admin-access="$access" \
  --create-args="--dns=none --node-count=1" \
  --env="KUBECONFIG=$KUBECONFIG" \
  -- "${@:2}"
