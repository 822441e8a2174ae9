#!/bin/sh
# Waits for its input to close, which it does however the tests end. Then it stops
# the clusters that they shared, and removes their folder, which is $1.
set -eu
folder=${1:?}
cat >/dev/null

for cache in "$folder"/cluster-*/cache; do
  [ -d "$cache" ] || continue
  # A run holds its cluster until it has ended, and it may outlive the tests.
  tries=0
  until HANDSOFF_CACHE=$cache "$folder/handsoff" clean --delete local; do
    tries=$((tries + 1))
    [ "$tries" -lt 600 ] || exit 1
    sleep 1
  done
done
rm -rf "$folder"
