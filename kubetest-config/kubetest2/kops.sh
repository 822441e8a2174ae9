#!/usr/bin/env bash
# Runs handsoff under kubetest2's kops deployer: kops.sh aws|gce [TESTER FLAGS]
# Needs the cloud's credentials, and kubetest2 and kubetest2-kops (of kops 1.36 or later) on PATH.
# On GCE the deployer leases a project from Boskos, unless $HANDSOFF_KOPS_PROJECT names one.
set -euo pipefail
cloud="${1:?name the cloud, aws or gce}"
# Without it, the deployer asks an outside service for this machine's address.
access="${HANDSOFF_KOPS_ADMIN_ACCESS:?set it to the CIDR from which this machine reaches the cluster}"
# shellcheck source=kubetest-config/kubetest2/shared.sh
. "$(dirname "$0")/shared.sh"
# shellcheck source=kubetest-config/kubetest2/kops-credentials.sh
. "$(dirname "$0")/kops-credentials.sh"

# On GCE the deployer deletes the state and staging buckets with all that they hold, whoever made them,
# unless it is given a project and both names. So it gets either all three, or no bucket of the user's.
protect_gce_buckets() {
  if [ -n "${HANDSOFF_KOPS_PROJECT:-}" ] && [ -n "${KOPS_STATE_STORE:-}" ]; then
    # Only --build writes there.
    export KOPS_STAGING_BUCKET="gs://handsoff.invalid"
    return
  fi
  if [ -n "${KOPS_STATE_STORE:-}" ]; then
    echo "kops.sh: KOPS_STATE_STORE is not used: with a project from Boskos the deployer would delete it." \
      "To use it, set HANDSOFF_KOPS_PROJECT." >&2
  fi
  unset KOPS_STATE_STORE KOPS_STAGING_BUCKET
}

case "$cloud" in
aws)
  # If this is unset, the deployer makes a bucket that anyone can read. If it is empty, the cluster goes without.
  export KOPS_DISCOVERY_STORE="${KOPS_DISCOVERY_STORE:-}"
  pass_aws_credentials
  ;;
gce)
  protect_gce_buckets
  pass_gce_credentials
  ;;
*) refuse "unknown cloud \"$cloud\"; write aws or gce" ;;
esac
# The deployer hands over no kubeconfig itself, but gives what --env sets to both kops and the tester.
pass_variables KUBECONFIG

# The deployer names its own buckets after these, and deletes them whole. Two runs of one job must not share one.
export BUILD_ID="${id:?}"
unset PROW_JOB_ID

echo "kops.sh: the cluster is $name.k8s.local. If this run is killed, delete it with \`kops delete cluster\`." >&2
run_kubetest2 kops \
  --cloud-provider="$cloud" \
  --cluster-name="$name.k8s.local" \
  --gcp-project="${HANDSOFF_KOPS_PROJECT:-}" \
  --kops-version="${KOPS_VERSION:-1.37.0}" \
  --kubernetes-version="${KUBERNETES_VERSION:-v1.34.3}" \
  --admin-access="$access" \
  --create-args="--dns=none --node-count=1" \
  "${env_flags[@]}" \
  -- "${@:2}"
