#!/usr/bin/env bash
# Prints the path of the pinned golangci-lint, and installs it under bin/ on first use.
set -euo pipefail

version=2.12.2
prefix="$(cd "$(dirname "$0")/.." && pwd)/bin/golangci-lint-$version"

if [ ! -x "$prefix/bin/golangci-lint" ]; then
  # The package takes seconds, and building it takes minutes.
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "golangci-lint=$version" >&2 ||
    GOBIN="$prefix/bin" go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
fi
echo "$prefix/bin/golangci-lint"
