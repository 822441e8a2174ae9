// Package validate says what a profile implies, before there is a cluster.
package validate

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize/english"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/profile/filter"
)

// Text describes the profile that was loaded from path. It holds no Secret's data.
func Text(path string, p *profile.Profile) string {
	var out strings.Builder
	page := page{p, tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)}
	page.summary(path)
	for i := range p.Watches {
		page.watch(i)
	}
	page.heading("Only a cluster can tell")
	for _, question := range openQuestions(p) {
		page.row("- " + question)
	}
	page.table.Flush()
	return secretsOf(p).MaskText(out.String())
}

type page struct {
	*profile.Profile
	table *tabwriter.Writer
}

func (p page) heading(format string, args ...any) { fmt.Fprintf(p.table, "\n"+format+"\n", args...) }

// row shows the part of a name that makes each copy unique as <id>.
func (p page) row(cells ...string) {
	for i, cell := range cells {
		cells[i] = strings.NewReplacer(filter.Token, "<id>", "\t", " ", "\n", " ").Replace(cell)
	}
	fmt.Fprintf(p.table, "  %s\n", strings.Join(cells, "\t"))
}

func (p page) summary(path string) {
	decoys := 0
	for _, watch := range p.Watches {
		decoys += len(watch.Decoys)
	}
	fmt.Fprintf(p.table, "%s is valid: %s, %s\n", path, english.Plural(len(p.Watches), "watch", "watches"), english.Plural(decoys, "decoy", ""))
	p.row("cluster", strings.TrimSpace(p.Cluster.Provider+" "+p.Cluster.Version))
	p.row("operator", describe(p.Operator))
	if stray := p.StrayBinding(); stray != "" {
		p.row("warning", stray)
	}
	if earlier := p.Operator.UpgradeFrom; earlier != nil {
		p.row("upgraded from", describe(*earlier))
	}
	for _, neighbour := range p.Neighbours {
		p.row("neighbour", describe(neighbour))
	}
	if len(p.Setup) > 0 {
		p.row("setup", countKinds(contents(p.Setup)))
	}
	if len(p.Bystanders) > 0 {
		p.row("bystanders", countKinds(contents(p.Bystanders)))
	}
	for _, skip := range p.Skip {
		p.row("skipped", skip.Check+": "+skip.Reason)
	}
}

// describe leaves out arguments and variables, which may hold credentials.
func describe(operator profile.Operator) string {
	switch {
	case operator.InCluster():
		return fmt.Sprintf("%s, in pods: %s", operator.Name, countKinds(contents(operator.All())))
	case operator.Replaces != nil && len(operator.Objects) > 0:
		return fmt.Sprintf("%s, the command %s, beside %s", operator.Name, operator.Command[0], countKinds(contents(operator.Objects)))
	case operator.Replaces != nil:
		return fmt.Sprintf("%s, the command %s, in place of %s", operator.Name, operator.Command[0], operator.Replaces.Workload)
	case len(operator.RBAC) == 0:
		return fmt.Sprintf("%s, the command %s, as cluster-admin", operator.Name, operator.Command[0])
	}
	return fmt.Sprintf("%s, the command %s, with %s", operator.Name, operator.Command[0], countKinds(contents(operator.RBAC)))
}

func (p page) watch(index int) {
	watch := p.Watches[index]
	control := watch.Control
	p.heading("watches[%d]: %s %s, from %s", index, watch.Kind.GroupVersion(), watch.Kind.Kind, control.Position)
	if watch.Filter.Empty() {
		p.row("control", nameOf(control), "the watch has no filter, so every object passes")
	} else {
		p.row("control", nameOf(control), watch.Filter.Because(control.Subject))
	}
	for _, decoy := range watch.Decoys {
		p.row("decoy", nameOf(decoy), whyExcluded(watch, decoy))
	}

	if len(control.Companions) > 0 {
		p.row("with", countKinds(control.Companions)+" beside each copy")
	}
	sizes, pace := p.Policy.Sizes(index, "", ""), p.Policy.Pace(index)
	p.row("limits", fmt.Sprintf("patch %s, update %s, annotations %s; %d edits, window %s, timeout %s",
		sizes.PatchBytes, sizes.UpdateBytes, sizes.AnnotationBytes, pace.Edits, pace.Window, pace.Timeout))
	for _, note := range notes(watch) {
		p.row("note", note)
	}
	if p.Operator.UpgradeFrom != nil && control.Fixed() {
		p.row("note", "it is not tried in the upgrade, as "+profile.NoUpgradeUnderFixedName)
	}
}

func nameOf(draft profile.Draft) string {
	return strings.TrimPrefix(draft.Object.GetNamespace()+"/"+draft.Object.GetName(), "/")
}

func whyExcluded(watch profile.Watch, decoy profile.Draft) string {
	why := watch.Filter.Why(decoy.Subject)
	if !decoy.Derived {
		return fmt.Sprintf("%s (from %s)", why, decoy.Position)
	}
	// Several decoys lack a key, and differ in the one that they have in its place.
	for _, key := range decoy.KeysBeyond(watch.Control.Subject) {
		if !strings.Contains(why, key+" is ") {
			why += "; it has " + key
		}
	}
	return why
}

func notes(watch profile.Watch) []string {
	var all []string
	if watch.Adapted != "" {
		all = append(all, "the control is changed to pass, since in the sample "+watch.Adapted)
	}
	if len(watch.Decoys) == 0 {
		all = append(all, "there are no decoys, so the checks that need them are skipped")
	}
	var decoys []filter.Subject
	for _, decoy := range watch.Decoys {
		decoys = append(decoys, decoy.Subject)
	}
	for _, clause := range watch.Filter.Untested(decoys) {
		all = append(all, fmt.Sprintf("no decoy fails the clause %q, so it is not tested; list objects that do under `excluded`", clause))
	}
	if watch.Control.Fixed() {
		all = append(all, "the filter fixes the control's name, so the checks take turns")
	}
	return all
}

func contents(objects []yamlfile.Object) []*unstructured.Unstructured {
	all := make([]*unstructured.Unstructured, len(objects))
	for i, object := range objects {
		all[i] = object.Unstructured
	}
	return all
}

func countKinds(objects []*unstructured.Unstructured) string {
	counts := map[string]int{}
	for _, object := range objects {
		counts[object.GetKind()]++
	}
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, english.Plural(counts[kind], kind, ""))
	}
	return strings.Join(parts, ", ")
}

// secretsOf covers data that stands elsewhere too, such as in a label or an expression.
func secretsOf(p *profile.Profile) *redact.Secrets {
	objects := contents(p.Setup)
	for _, watch := range p.Watches {
		for _, draft := range append([]profile.Draft{watch.Control}, watch.Decoys...) {
			if !draft.Derived {
				objects = append(append(objects, draft.Object), draft.Companions...)
			}
		}
	}
	secrets := &redact.Secrets{}
	for _, object := range objects {
		secrets.Learn(object)
	}
	return secrets
}
