package environment

import (
	"context"
	"runtime"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/profile"
)

// ChooseClock lets the operators' clock be moved if that is possible and safe, and otherwise says why not. It follows StartCluster.
func (e *Environment) ChooseClock(ctx context.Context) (whyReal string) {
	switch {
	case e.Profile.Operator.RealClock:
		return "the profile sets `clock: real`"
	case slices.ContainsFunc(e.Profile.Operators(), profile.Operator.InCluster):
		return "an operator runs in pods"
	case runtime.GOOS != "linux" || runtime.GOARCH != "amd64":
		return "it can be moved only on Linux for amd64"
	case e.Access.Clock == nil:
		return "only a local cluster's can be moved with it"
	}
	if err := e.Access.Clock.Test(ctx); err != nil {
		return err.Error()
	}
	e.Clock.MoveWith(e.Access.Clock)
	return ""
}
