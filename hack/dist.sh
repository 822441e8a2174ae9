#!/usr/bin/env bash
# Writes an archive for each OS/ARCH given, and checksums.txt, into $DIST.
# $VERSION replaces git's name for the commit, and $BUILD_FLAGS replaces -trimpath.
set -euo pipefail
cd "$(dirname "$0")/.."

version="${VERSION:-$(git describe --tags --always --dirty)}"
dist="${DIST:-dist}"
read -ra flags <<<"${BUILD_FLAGS--trimpath}"

fail() {
  echo "dist: $1" >&2
  exit 2
}
[[ "$version" =~ ^[A-Za-z0-9][A-Za-z0-9.+_-]*$ ]] || fail "'$version' cannot be a version in a file's name"
[ $# -gt 0 ] || fail "name at least one platform, such as linux/amd64"
for platform; do
  [[ "$platform" =~ ^(linux|darwin)/[a-z0-9]+$ ]] || fail "'$platform' is neither linux/ARCH nor darwin/ARCH"
done

scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$dist"

for platform; do
  name="handsoff_${version}_${platform/\//_}"
  echo "$dist/$name.tar.gz"
  CGO_ENABLED=0 GOOS="${platform%/*}" GOARCH="${platform#*/}" "${GO:-go}" build ${flags[@]+"${flags[@]}"} -o "$scratch/handsoff" \
    -ldflags "-s -w -X github.com/handsoff-e2e/handsoff/internal/report.releaseVersion=$version" ./cmd/handsoff
  # Unlike tar, git gives the same owners, times and order on every system.
  git -c tar.umask=022 archive --format=tar.gz --prefix="$name/" --add-file="$scratch/handsoff" -o "$scratch/archive" HEAD README.md docs
  mv "$scratch/archive" "$dist/$name.tar.gz"
done

cd "$dist"
if command -v sha256sum >/dev/null; then sum=(sha256sum); else sum=(shasum -a 256); fi
"${sum[@]}" "handsoff_${version}_"*.tar.gz >checksums.txt
