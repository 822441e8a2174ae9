package profile

import (
	"cmp"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/handsoff-e2e/handsoff/internal/profile/render"
	"github.com/handsoff-e2e/handsoff/internal/profile/workload"
)

const upgradeKey = "operator.upgradeFrom"

// NoUpgradeUnderFixedName says why a watch whose filter fixes the control's name is not tried in an upgrade.
const NoUpgradeUnderFixedName = "the filter fixes the control's name, so one that the earlier release made could not stay"

// Programs lists all that a run may start: its Operators, and then the earlier release.
func (p *Profile) Programs() []Operator {
	if p.Operator.UpgradeFrom == nil {
		return p.Operators()
	}
	return append(p.Operators(), *p.Operator.UpgradeFrom)
}

// loadEarlierRelease takes the names of the other operators.
func (l *loader) loadEarlierRelease(taken []string) {
	current := l.spec.Operator
	if current.UpgradeFrom.UpgradeFrom != nil {
		l.refuse(upgradeKey+".upgradeFrom", "a run has one upgrade; give each earlier release a profile of its own")
	}
	spec := current.UpgradeFrom.completedFrom(current)
	if l.firstGiven(upgradeKey, slices.Concat([]string{"command", "images", "env"}, sources)...) == "" {
		l.refuse(upgradeKey, "it would run the same release as `operator`; give it a `command`, `images`, `env` or manifests of its own")
	}
	if len(spec.Build) > 0 && !slices.Equal(spec.Build, current.Build) && len(spec.Command) > 0 && slices.Equal(spec.Command, current.Command) {
		l.refuse(upgradeKey+".build", "both releases have one command, so this would replace the program under test; build it to another path")
	}
	if spec.Helm != nil {
		// The release's name is in those of the chart's objects.
		chart := *spec.Helm
		chart.Release = cmp.Or(chart.Release, ptr.Deref(current.Helm, helmSpec{}).Release, l.Operator.Name)
		spec.Helm = &chart
	}
	if spec.replaces() && !spec.ships() {
		l.refuse(upgradeKey+".workload", "it needs `manifests`, `kustomize` or `helm` beside the command")
	}
	earlier := l.loadOperator(upgradeKey, spec, l.Operator.Name)
	for slices.Contains(taken, earlier.Name) {
		earlier.Name += "-earlier"
	}
	earlier.Precedes = l.Operator.Name
	l.Operator.UpgradeFrom = &earlier
	l.checkHooksOfUpgrade()
}

// completedFrom fills in the keys that an earlier release leaves out. It takes no command and no
// images where it has a program of its own, as those would make it the current release again.
func (s operatorSpec) completedFrom(current operatorSpec) operatorSpec {
	if len(s.Command) == 0 && !s.ships() {
		s.Command = current.Command
		if s.Images == nil {
			s.Images = current.Images
		}
	}
	if !s.ships() && s.RBAC == nil {
		s.Manifests, s.Kustomize, s.Helm, s.RBAC = current.Manifests, current.Kustomize, current.Helm, current.RBAC
	}
	if s.Env == nil {
		s.Env = current.Env
	}
	if s.ships() {
		s.Namespace = cmp.Or(s.Namespace, current.Namespace)
	}
	if len(s.Command) > 0 {
		s.InClusterConfig = cmp.Or(s.InClusterConfig, current.InClusterConfig)
	}
	if s.replaces() {
		s.Workload, s.Container = cmp.Or(s.Workload, current.Workload), cmp.Or(s.Container, current.Container)
		s.Webhooks = cmp.Or(s.Webhooks, current.Webhooks)
	}
	return s
}

func (s operatorSpec) earlierRunsInPods() bool {
	return s.UpgradeFrom != nil && s.UpgradeFrom.completedFrom(s).inCluster()
}

// checkHooksOfUpgrade refuses a hook that is written for an empty cluster, since each release is installed with its install hooks.
func (l *loader) checkHooksOfUpgrade() {
	for _, hook := range slices.Concat(l.Operator.PreInstall, l.Operator.PostInstall) {
		if workload.Is(hook.Unstructured) && !render.RunsAtUpgrade(hook) {
			l.refuse(upgradeKey, "the chart's hook %s %s is for an install only, and would run on top of the earlier release; "+
				"switch it off in the chart's values, or run each release as a `command`", hook.GetKind(), hook.GetName())
		}
	}
}

// checkUpgradeHasAWatch refuses an upgrade that no watch could be tried in.
func (l *loader) checkUpgradeHasAWatch() {
	isFree := func(watch Watch) bool { return !watch.Control.Fixed() }
	if l.Operator.UpgradeFrom != nil && !slices.ContainsFunc(l.Watches, isFree) {
		l.refuse(upgradeKey, "no upgrade can be tried: %s", NoUpgradeUnderFixedName)
	}
}

// NamespaceKeepsItsName is why a cluster with only an API server cannot test some filters.
const NamespaceKeepsItsName = "it needs kube-controller-manager, which this cluster lacks: a Namespace with a fixed name cannot be deleted and made again"
