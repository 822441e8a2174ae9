#!/usr/bin/env bash
# Runs once, inside the image being built, and turns Debian into a kind node.
set -euo pipefail

image_of() {
  grep "/$1:" /mnt/images.txt
}

# Where kind and the kubelet look for things.
mkdir -p /etc/kubernetes/manifests /etc/cni/net.d /opt/cni
ln -s /usr/lib/cni /opt/cni/bin
ln -s /usr/bin/containerd /usr/local/bin/containerd
ln -sf /lib/systemd/systemd /sbin/init
printf %s "$(kubeadm version --output short)" >/kind/version
sed -i "s|@KUBE_PROXY_IMAGE@|$(image_of kube-proxy)|" /kind/manifests/default-cni.yaml

# A node is privileged, so Debian's usual units and sysctls would reach the host.
rm -f /etc/systemd/system/*.wants/* /usr/lib/sysctl.d/* \
  /lib/systemd/system/{basic,local-fs,multi-user}.target.wants/* \
  /lib/systemd/system/sockets.target.wants/*{initctl,udev}* \
  /lib/systemd/system/sysinit.target.wants/systemd-tmpfiles-setup.service
systemctl mask systemd-binfmt.service console-getty.service getty-static.service
systemctl enable containerd.service kubelet.service undo-mount-hacks.service

# Without CAP_SYS_RESOURCE, nothing can raise a limit or lower an OOM score.
sed -i '/^Limit/d; /^OOMScoreAdjust=/d' /etc/systemd/system/containerd.service
sed -i 's/\(restrict_oom_score_adj =\) false/\1 true/' /etc/containerd/config.toml
ctr oci spec |
  jq 'del(.process.rlimits) | .hooks.createContainer = [{path: "/kind/bin/mount-product-files.sh"}]' \
    >/etc/containerd/cri-base.json

# Only Docker Desktop knows this name, and asking for it delays every start.
sed -i "s/timeout 5 getent ahostsv4 'host.docker.internal'/true/" /usr/local/bin/entrypoint

sed -i "s|\(sandbox_image =\) .*|\1 \"$(image_of pause)\"|" /etc/containerd/config.toml

# Unpacking needs mounts that this container may not make. A node unpacks an image on first use.
containerd &
timeout 60 sh -c 'until ctr version >/dev/null 2>&1; do sleep 0.2; done'
ctr --namespace k8s.io images import --no-unpack /mnt/images.tar
kill $!
wait
