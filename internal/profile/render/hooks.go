package render

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	release "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/profile/workload"
)

// Install is what installing an operator creates, step by step. Only a chart has hooks.
type Install struct {
	// PreInstall and PostInstall are in Helm's order. If there are pre-install hooks, the chart's crds folder goes before them.
	PreInstall, Objects, PostInstall []yamlfile.Object
}

// All lists the objects of every step.
func (i Install) All() []yamlfile.Object {
	return slices.Concat(i.PreInstall, i.Objects, i.PostInstall)
}

// sortIntoSteps leaves out the hooks for a test, an upgrade and the like.
func sortIntoSteps(crds, templates []yamlfile.Object) Install {
	var install Install
	for _, object := range templates {
		_, isHook := object.GetAnnotations()[release.HookAnnotation]
		events := listIn(object, release.HookAnnotation)
		before := slices.Contains(events, release.HookPreInstall.String())
		after := slices.Contains(events, release.HookPostInstall.String())
		switch {
		case !isHook, (before || after) && isPartOfOperator(object):
			install.Objects = append(install.Objects, object)
		case object.GetKind() == crdKind && (before || after):
			// The objects that predate the operator may be of its kind.
			crds = append(crds, object)
		default:
			if before {
				install.PreInstall = append(install.PreInstall, object)
			}
			if after {
				object.Unstructured = object.DeepCopy()
				install.PostInstall = append(install.PostInstall, object)
			}
		}
	}
	slices.SortStableFunc(install.PreInstall, compareHooks)
	slices.SortStableFunc(install.PostInstall, compareHooks)
	if len(install.PreInstall) > 0 {
		install.PreInstall = slices.Concat(crds, install.PreInstall)
	} else {
		install.Objects = slices.Concat(crds, install.Objects)
	}
	return install
}

// isPartOfOperator is true of a hook that goes on acting after the install, such as a Deployment or a webhook's configuration.
func isPartOfOperator(hook yamlfile.Object) bool {
	group := hook.GroupVersionKind().Group
	if group == "admissionregistration.k8s.io" || group == "apiregistration.k8s.io" {
		return true
	}
	return workload.Lasts(hook.Unstructured) || hook.GetKind() == "CronJob"
}

func compareHooks(a, b yamlfile.Object) int {
	return cmp.Or(cmp.Compare(weight(a), weight(b)), cmp.Compare(a.GetName(), b.GetName()), cmp.Compare(kindRank(a), kindRank(b)))
}

func weight(hook yamlfile.Object) int {
	weight, _ := strconv.Atoi(hook.GetAnnotations()[release.HookWeightAnnotation]) // To Helm, what is no number is 0.
	return weight
}

func kindRank(hook yamlfile.Object) int {
	if rank := slices.Index(releaseutil.InstallOrder, hook.GetKind()); rank >= 0 {
		return rank
	}
	return len(releaseutil.InstallOrder)
}

// RunsAtUpgrade reports whether Helm runs the hook for an upgrade too.
func RunsAtUpgrade(hook yamlfile.Object) bool {
	events := listIn(hook, release.HookAnnotation)
	return slices.Contains(events, release.HookPreUpgrade.String()) || slices.Contains(events, release.HookPostUpgrade.String())
}

// DeletedBeforeCreation reports whether an object of the hook's name is deleted to make way for it.
func DeletedBeforeCreation(hook yamlfile.Object) bool {
	return hasDeletePolicy(hook, release.HookBeforeHookCreation)
}

// DeletedOnSuccess reports whether the hook is deleted once all the hooks of its step have succeeded.
func DeletedOnSuccess(hook yamlfile.Object) bool { return hasDeletePolicy(hook, release.HookSucceeded) }

// hasDeletePolicy spares a CRD, as Helm does, and a Namespace, which may hold the run's other objects.
func hasDeletePolicy(hook yamlfile.Object, policy release.HookDeletePolicy) bool {
	if kind := hook.GetKind(); kind == crdKind || kind == "Namespace" {
		return false
	}
	if _, given := hook.GetAnnotations()[release.HookDeleteAnnotation]; !given {
		return policy == release.HookBeforeHookCreation
	}
	return slices.Contains(listIn(hook, release.HookDeleteAnnotation), policy.String())
}

func listIn(object yamlfile.Object, annotation string) []string {
	var items []string
	for item := range strings.SplitSeq(object.GetAnnotations()[annotation], ",") {
		items = append(items, strings.ToLower(strings.TrimSpace(item)))
	}
	return items
}
