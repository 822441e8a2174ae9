package framework

import (
	"sigs.k8s.io/e2e-framework/support"

	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/kind"
)

// KindProvider returns handsoff's kind provider for use with e2e-framework, as in envfuncs.CreateCluster.
// Unlike e2e-framework's own it needs no kind program, and never adopts a cluster that it did not make.
func KindProvider() support.E2EClusterProviderWithImageLoader { return &kind.E2EProvider{} }
