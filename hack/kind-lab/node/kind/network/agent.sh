#!/bin/sh
# Stands in for kindnet: gives this node's pods their addresses, and routes to the other nodes' pods.
set -eu

masquerade() {
  iptables --wait --table nat "$1" POSTROUTING --source "$POD_SUBNET" ! --destination "$POD_SUBNET" \
    --match addrtype ! --dst-type LOCAL --jump MASQUERADE
}

# The node turns Ready when this file appears.
configure_cni() {
  config=/etc/cni/net.d/10-kind-lab.conflist
  [ ! -e "$config" ] || return 0
  sed "s|@POD_CIDR@|$1|" /kind/network/cni.json >"$config.new"
  mv "$config.new" "$config"
}

watch_nodes() {
  kubectl get nodes --watch --output \
    'jsonpath={.metadata.name} {.status.addresses[?(@.type=="InternalIP")].address} {.spec.podCIDR}{"\n"}'
}

masquerade --check 2>/dev/null || masquerade --append

# kubectl goes through the API server's Service, so no pod starts before kube-proxy works.
# A connection opened too early would hang for half a minute.
until timeout 2 kubectl get --raw /healthz >/dev/null; do
  sleep 0.2
done

while true; do
  watch_nodes | while read -r name address cidr; do
    if [ -z "$cidr" ]; then
      continue
    elif [ "$name" = "$NODE_NAME" ]; then
      configure_cni "$cidr"
    else
      ip route replace "$cidr" via "$address"
    fi
  done
  # The API server ends a watch now and then.
  sleep 1
done
