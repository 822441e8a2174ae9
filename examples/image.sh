#!/bin/sh
# Builds the example operator NAME as the local image NAME:dev.
set -eu
cd "$(dirname "$0")"
context=$(mktemp -d)
trap 'rm -rf "$context"' EXIT

CGO_ENABLED=0 GOOS=linux go build -buildvcs=false -ldflags='-s -w' -o "$context/operator" "./$1"
cp Dockerfile "$context"
docker build --tag "$1:dev" "$context"
