// Package rejudge prepares a saved run to be judged again, on other terms if asked.
package rejudge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/report"
)

// Terms is what the user wants otherwise than the run had it. The zero value changes nothing.
type Terms struct {
	// Profile, if set, names the file whose limits, `allow`, `refusals`, `waivers` and `failOn` replace the run's.
	Profile string
	// Sizes beat every other limit, a watch's and a resource's too. A zero field is unset.
	Sizes policy.Sizes
	// Earlier, if set, replaces the run's baseline. NoBaseline drops that.
	Earlier    *report.Earlier
	NoBaseline bool
}

// policy returns the run's policy as the terms would have it, and leaves that unchanged.
func (t Terms) policy(run policy.Policy, checks []string) (policy.Policy, error) {
	asked := run
	asked.Watches = slices.Clone(run.Watches)
	if t.Profile != "" {
		given, err := profile.LoadPolicy(t.Profile, checks)
		if err != nil {
			return asked, err
		}
		if len(given.Watches) > 0 && kinds(given) != kinds(run) {
			return asked, fmt.Errorf("%s: it watches [%s], and the run watched [%s]; other watches need a new run", t.Profile, kinds(given), kinds(run))
		}
		asked.Limits, asked.Allow, asked.Refusals = given.Limits, given.Allow, given.Refusals
		asked.Waivers, asked.FailOn = given.Waivers, given.FailOn
		for i, watch := range given.Watches {
			asked.Watches[i].Limits = watch.Limits
		}
		if len(given.Watches) == 0 {
			// Such a file amends a profile, so the defaults that it leaves unsaid ask for no longer run.
			asked.Limits = withPaceOf(given.Limits, run.Limits)
		}
	}
	asked.Limits = t.imposeSizes(asked.Limits)
	for i := range asked.Watches {
		asked.Watches[i].Limits = t.imposeSizes(asked.Watches[i].Limits)
	}
	return asked, nil
}

// baseline returns the run's own if the one that is asked for has the same content.
func (t Terms) baseline(operator string, run policy.Policy) (*policy.Baseline, error) {
	switch {
	case t.NoBaseline:
		return nil, nil
	case t.Earlier == nil:
		return run.Baseline, nil
	}
	asked, err := t.Earlier.For(operator, run.Watches)
	if err != nil || run.Baseline == nil {
		return asked, err
	}
	renamed := *asked
	renamed.File = run.Baseline.File
	if same(policy.Policy{Baseline: &renamed}, policy.Policy{Baseline: run.Baseline}) {
		return run.Baseline, nil
	}
	return asked, nil
}

func kinds(p policy.Policy) string {
	var names []string
	for _, watch := range p.Watches {
		names = append(names, watch.Kind)
	}
	return strings.Join(names, ", ")
}

func withPaceOf(limits, run policy.Limits) policy.Limits {
	limits.Edits, limits.Window, limits.Timeout = cmp.Or(limits.Edits, run.Edits), cmp.Or(limits.Window, run.Window), cmp.Or(limits.Timeout, run.Timeout)
	return limits
}

func (t Terms) imposeSizes(limits policy.Limits) policy.Limits {
	impose := func(sizes policy.Sizes) policy.Sizes {
		sizes.PatchBytes = cmp.Or(t.Sizes.PatchBytes, sizes.PatchBytes)
		sizes.UpdateBytes = cmp.Or(t.Sizes.UpdateBytes, sizes.UpdateBytes)
		sizes.AnnotationBytes = cmp.Or(t.Sizes.AnnotationBytes, sizes.AnnotationBytes)
		return sizes
	}
	limits.Sizes, limits.Resources = impose(limits.Sizes), maps.Clone(limits.Resources)
	for resource, sizes := range limits.Resources {
		limits.Resources[resource] = impose(sizes)
	}
	return limits
}

func (t Terms) String() string {
	var parts []string
	if t.Profile != "" {
		parts = append(parts, "the limits and exceptions of "+t.Profile)
	}
	if t.Earlier != nil {
		parts = append(parts, "the baseline "+t.Earlier.File)
	} else if t.NoBaseline {
		parts = append(parts, "no baseline")
	}
	for _, size := range []struct {
		name  string
		limit policy.Bytes
	}{{"patchBytes", t.Sizes.PatchBytes}, {"updateBytes", t.Sizes.UpdateBytes}, {"annotationBytes", t.Sizes.AnnotationBytes}} {
		if size.limit > 0 {
			parts = append(parts, size.name+" of "+size.limit.String())
		}
	}
	return strings.Join(parts, ", and ")
}
