#!/usr/bin/env bash
# For `hack/ginkgo-e2e.sh --lease=TYPE --via=...`: installs kops, makes sure that the leased
# project or account has a state store, and then executes its arguments.
set -euo pipefail

tools="$PWD/bin/kops-${KOPS_VERSION:?}"
url="https://artifacts.k8s.io/binaries/kops/$KOPS_VERSION/linux/$(go env GOARCH)/kops"
curl --fail --silent --show-error --location --retry 5 --create-dirs --output "$tools/kops" "$url"
chmod +x "$tools/kops"

# The nodes read the store, so it must be in their own project. Its name stays the same, so that a run finds what the last one leaked.
if [ -n "${HANDSOFF_KOPS_PROJECT:-}" ]; then
  store="gs://$HANDSOFF_KOPS_PROJECT-handsoff-kops"
  gcloud storage ls --buckets "$store" >/dev/null 2>&1 || gcloud storage buckets create "$store"
else
  store="s3://$(aws sts get-caller-identity --query Account --output text)-handsoff-kops"
  aws s3 ls "$store" >/dev/null 2>&1 || aws s3 mb "$store"
fi

KOPS_STATE_STORE="$store" PATH="$tools:$PATH" exec "$@"
