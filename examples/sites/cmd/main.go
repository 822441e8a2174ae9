// Command sites is the operator of docs/tutorial.md. It has one bug, which the tutorial finds and fixes.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	sitesv1 "github.com/handsoff-e2e/handsoff/examples/sites/api/v1"
	"github.com/handsoff-e2e/handsoff/examples/sites/internal/controller"
)

func main() {
	metrics := flag.String("metrics-bind-address", "0", "address for the metrics, or 0 for none")
	flag.Parse()
	ctrl.SetLogger(zap.New())

	if err := run(*metrics); err != nil {
		fmt.Fprintln(os.Stderr, "sites:", err)
		os.Exit(1)
	}
}

func run(metrics string) error {
	ctx := ctrl.SetupSignalHandler()
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), sitesv1.AddToScheme(scheme)); err != nil {
		return err
	}
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	manager, err := ctrl.NewManager(config, ctrl.Options{Scheme: scheme, Metrics: metricsserver.Options{BindAddress: metrics}})
	if err != nil {
		return err
	}
	reconciler := &controller.SiteReconciler{Client: manager.GetClient(), APIReader: manager.GetAPIReader()}
	if err := reconciler.SetupWithManager(ctx, manager); err != nil {
		return err
	}
	return manager.Start(ctx)
}
