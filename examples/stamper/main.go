// Command stamper is a small, correct operator. It stamps each managed ConfigMap
// with a hash of its data, and keeps a summary of it in a child.
package main

import (
	"flag"
	"fmt"
	"os"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

func main() {
	probe := flag.String("probe", "0", "address for the health probe, or 0 for none")
	leaderNamespace := flag.String("leader-namespace", "", "namespace for the leader election's Lease, or empty for no election")
	flag.Parse()
	ctrl.SetLogger(zap.New())

	if err := run(*probe, *leaderNamespace); err != nil {
		fmt.Fprintln(os.Stderr, "stamper:", err)
		os.Exit(1)
	}
}

func run(probe, leaderNamespace string) error {
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	manager, err := ctrl.NewManager(config, ctrl.Options{
		HealthProbeBindAddress: probe, Metrics: metricsserver.Options{BindAddress: "0"},
		LeaderElection: leaderNamespace != "", LeaderElectionID: "stamper", LeaderElectionNamespace: leaderNamespace,
	})
	if err != nil {
		return err
	}
	if err := manager.AddReadyzCheck("ping", healthz.Ping); err != nil {
		return err
	}
	if err := (&stamper{manager.GetClient()}).register(manager); err != nil {
		return err
	}
	return manager.Start(ctrl.SetupSignalHandler())
}
