#!/usr/bin/env bash
# Fails if the working tree breaks the released Go API, or changes the suite that stands for its users.
set -euo pipefail
cd "$(dirname "$0")/../.."

release=1939f54
go=${GO:-go}
export CGO_ENABLED=${CGO_ENABLED:-0}

fail() {
  printf 'verify-api: %s\n' "$1" >&2
  exit 1
}

git cat-file -e "$release^{commit}" 2>/dev/null ||
  fail "the released commit $release is not in this checkout; in a shallow clone, run \`git fetch --unshallow\`"

git --no-pager diff --exit-code "$release" -- 'examples/ownsuite/*.go' ||
  fail "examples/ownsuite must stay as it was released in $release"

module=$("$go" list -m)
apidiff=$("$go" tool -n apidiff)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Reading the release takes as long as the comparison, so its API is kept.
released="$PWD/bin/api/$release-$("$go" env GOVERSION)"
if [[ ! -f $released ]]; then
  mkdir -p "$scratch/tree" bin/api
  git archive "$release" | tar -x -C "$scratch/tree"
  (
    cd "$scratch/tree"
    # Nothing can import a program or a folder of tests, so those may change or go.
    "$go" list -f '{{if or (eq .Name "main") (not .GoFiles)}}{{.Dir}}{{end}}' ./... |
      while read -r dir; do rm "$dir"/*.go; done
    "$apidiff" -m -w "$scratch/api" "$module"
  )
  mv "$scratch/api" "$released"
fi

# apidiff names each internal package that it ignores, and exits 0 whatever it finds.
changes=$("$apidiff" -m -incompatible "$released" "$module" 2>"$scratch/errors") ||
  fail "$(grep -v '^Ignoring internal package' "$scratch/errors")"
[[ -z $changes ]] || fail "these changes break the API of $release:"$'\n'"$changes"
echo "The exported API is compatible with $release, and examples/ownsuite is as released."
