#!/usr/bin/env bash
# Installs Debian's Chromium, unless there is one.
set -euo pipefail

if command -v "${CHROMIUM:-chromium}" >/dev/null; then
  exit 0
fi
if [ -n "${CHROMIUM:-}" ] || [ "$(id -u)" -ne 0 ] || ! command -v apt-get >/dev/null; then
  echo "${CHROMIUM:-chromium} is not found; install Chromium, or name it or Chrome in \$CHROMIUM" >&2
  exit 1
fi
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null
