#!/usr/bin/env bash
# Makes the images that kubeadm would pull, under the same names, and saves them as images.tar.
set -euo pipefail
# shellcheck source=hack/kind-lab/settings.sh
. "$(dirname "$0")/../settings.sh"

rootfs="$lab/rootfs"

# add IMAGE PROGRAM puts one of the lab's programs on the image's PATH.
add() {
  install -D --target-directory "$1/usr/local/bin" "$2"
}

# borrow IMAGE FILE... copies files of the node's Debian, with the libraries that they load.
borrow() {
  local image=$1 libraries
  shift
  mapfile -t libraries < <(chroot "$rootfs" ldd "$@" | awk '/\(0x/ && $(NF-1) ~ /^\// { print $(NF-1) }' | sort -u)
  mkdir -p "$image"
  chroot "$rootfs" tar --create --dereference --hard-dereference "$@" "${libraries[@]}" | tar --extract --directory "$image"
}

# seal IMAGE OPTION... turns the image's folder into an image.
seal() {
  local image=$1 name
  shift
  name="$(grep "/$image:" "$lab/kubernetes/images.txt")"
  tar --create --directory "$image" . |
    docker import --change 'ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin' "$@" - "$name"
  rm -r "$image"
}

# Go programs built with cgo need the loader, the C library and its resolver.
libc=/lib/x86_64-linux-gnu/libresolv.so.2

for program in "$lab"/kubernetes/kube-{apiserver,controller-manager,scheduler} "$lab/programs/etcd"; do
  image="$(basename "$program")"
  add "$image" "$program"
  borrow "$image" "$libc"
  seal "$image"
done

add coredns "$lab/programs/coredns"
borrow coredns "$libc"
seal coredns --change 'ENTRYPOINT ["coredns"]'

add pause "$lab/programs/pause"
seal pause --change 'ENTRYPOINT ["pause"]' --change 'USER 65535:65535'

# The network agent runs in this image too, hence the shell and its tools.
extensions=("$rootfs"/usr/lib/x86_64-linux-gnu/xtables/*.so)
add kube-proxy "$lab/kubernetes/kube-proxy"
borrow kube-proxy "$libc" /usr/sbin/{conntrack,nft,xtables-nft-multi} "${extensions[@]#"$rootfs"}" \
  /usr/bin/{ip,mv,sed,sh,sleep,timeout}
for name in {iptables,ip6tables}{,-save,-restore}; do
  ln -s xtables-nft-multi "kube-proxy/usr/sbin/$name"
done
seal kube-proxy

xargs docker save --output images.tar <"$lab/kubernetes/images.txt"
xargs docker rmi <"$lab/kubernetes/images.txt"
