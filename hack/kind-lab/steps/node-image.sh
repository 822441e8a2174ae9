#!/usr/bin/env bash
# Makes the node image from Debian, kind's files, the binaries, node/ and the pod images.
set -euo pipefail
# shellcheck source=hack/kind-lab/settings.sh
. "$(dirname "$0")/../settings.sh"

base=kind-lab/base
builder=kind-lab-builder

# These are hard links, so files must be replaced, not written to.
cp -a --link "$lab/rootfs" files
cp -r --remove-destination "$lab/programs/kind-files/." "$src/node/." files
install --target-directory files/usr/bin "$lab"/kubernetes/{kubeadm,kubelet,kubectl}
install --target-directory files/usr/local/bin "$lab/programs/crictl"

tar --create --directory files . |
  docker import --change 'ENV container=docker' \
    --change 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' - "$base"
rm -r files

# An interrupted build may have left its container.
docker rm --force "$builder" 2>/dev/null || true
# systemd shuts down on that signal. `docker commit` keeps the setting, but cannot make it.
docker run --name "$builder" --network none --stop-signal SIGRTMIN+3 \
  --volume "$lab/pod-images/images.tar:/mnt/images.tar:ro" \
  --volume "$lab/kubernetes/images.txt:/mnt/images.txt:ro" \
  "$base" /kind/bin/set-up-node.sh
docker commit --change 'ENTRYPOINT ["/kind/bin/lab-entrypoint.sh", "/sbin/init"]' --change 'CMD []' "$builder" "$node_image"

docker rm "$builder"
docker rmi "$base"
docker image prune --force
