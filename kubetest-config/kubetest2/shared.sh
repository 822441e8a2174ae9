# shellcheck shell=bash
# What kind.sh and kops.sh share: builds the tester, and runs kubetest2 with a kubeconfig of its own.

root="$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)"

# The deployers would write to ~/.kube/config otherwise. Never put this among the artifacts.
private="$(mktemp -d)"
trap 'rm -rf "$private"' EXIT
export KUBECONFIG="$private/kubeconfig" HANDSOFF_PROFILE="${HANDSOFF_PROFILE:-$root/examples/stamper/profile.yaml}"

# Each deployer deletes the cluster of the name that it is given, whoever made it. So nothing from outside goes into the name.
id="$(od -An -N6 -tx1 /dev/urandom | tr -d ' \n')"
# shellcheck disable=SC2034 # The scripts use it.
name="handsoff-kubetest2-$id"

# run_kubetest2 takes the deployer, and then its arguments.
run_kubetest2() {
  trap 'exit 1' INT TERM HUP
  CGO_ENABLED=0 go -C "$root" build -o "$private/" ./cmd/kubetest2-tester-handsoff

  # In a session of its own, kubetest2 gets one signal at most. It would pass a second on to the deletion.
  {
    flock 9
    PATH="$private:$PATH" setsid kubetest2 "$1" --up --down --test=handsoff --rundir="$private" "${@:2}" &
  } 9>"$private/running"
  trap abort INT TERM HUP
  wait $!
}

# At a signal kubetest2 deletes its cluster, and then exits 0 without waiting for the tester, which has inherited the lock.
abort() {
  trap '' INT TERM HUP
  kill -TERM $! || true
  flock "$private/running" true
  exit 1
}
