package proposal

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/yamltext"
	"github.com/handsoff-e2e/handsoff/internal/commands/init/probe"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/profile/filter"
)

// page is YAML that is written line by line, since its comments matter as much as its keys.
type page struct {
	lines []string
}

func (p *page) add(format string, args ...any) {
	p.lines = append(p.lines, strings.Split(fmt.Sprintf(format, args...), "\n")...)
}

// addDisabled adds lines that work once the "# " after the indent is removed.
func (p *page) addDisabled(indent string, other page) {
	for _, line := range other.lines {
		p.add("%s# %s", indent, strings.TrimPrefix(line, indent))
	}
}

func (p page) String() string { return strings.Join(p.lines, "\n") + "\n" }

// renderHead has all that it takes to start the operator.
func (p *Proposal) renderHead() (out page) {
	out.add("apiVersion: %s\nkind: Profile\nname: %s", policy.V2, yamltext.Scalar(p.operator.name))
	if p.KubernetesVersion != "" {
		out.add("cluster: {version: %s}", yamltext.Scalar(p.KubernetesVersion))
	}
	out.add("\noperator:")
	if len(p.operator.command) == 0 {
		p.renderPods(&out)
	} else {
		p.renderCommand(&out)
	}
	if len(p.project.Setup) == 0 {
		out.add("\n# setup: [crds.yaml]    # files or folders that are applied first")
	} else {
		out.add("\nsetup: %s    # applied first", yamltext.List(p.allFromProfile(p.project.Setup)))
	}
	return out
}

func (p *Proposal) render(run string) string {
	var out page
	out.add("# How handsoff tests this operator. Paths are relative to this file.")
	out.add("# Run it with: %s", yamltext.Comment(run))
	out.lines = append(out.lines, p.renderHead().lines...)

	out.add("\nwatches:")
	for _, each := range p.watches {
		p.renderWatch(&out, each)
	}
	out.add(`
# Writes to objects that no watch covers fail, unless they are listed here. A finding prints its entry.
# allow:
#   - {resource: namespaces, verbs: [patch], reason: labels its namespace}

# The defaults. window is how long to watch for late writes.
# limits: {patchBytes: 32Ki, updateBytes: 256Ki, annotationBytes: 64Ki, window: 5s, timeout: 60s}`)
	return out.String()
}

func (p *Proposal) renderCommand(out *page) {
	o := p.operator
	if len(o.build) > 0 {
		out.add("  build: %s", yamltext.List(o.build))
	} else {
		out.add("  # build: [make, build]    # runs once, while the cluster starts")
	}
	out.add("  # No shell runs it. It gets a KUBECONFIG that leads to the recorder, and $(PORT) is a free port.")
	out.add("  command: %s", yamltext.List(o.command))
	if len(o.env) > 0 {
		out.add("  env:")
	}
	for _, name := range slices.Sorted(maps.Keys(o.env)) {
		out.add("    %s: %s", yamltext.Scalar(name), yamltext.Scalar(o.env[name]))
	}

	install := p.project.Install
	if install == nil {
		out.add("  # rbac: [rbac.yaml]    # its real roles; without them it is cluster-admin")
		out.add("  # Or else one of these gives the CRDs, roles and webhooks. With no `command`, it runs in pods on kind.")
		out.add("  # manifests: [dist/install.yaml]\n  # kustomize: config/default\n  # helm: charts/my-operator")
		return
	}
	out.add("  # The command takes the place of the container in this, with its variables, roles and webhooks.")
	p.renderInstall(out)
	if len(install.Others) > 0 {
		out.add("  workload: %s", yamltext.Scalar(install.Name))
	}
	p.renderWebhookServers(out)
}

// renderWebhookServers proposes a neighbour for each other workload with webhooks, whose flags only the user knows.
func (p *Proposal) renderWebhookServers(out *page) {
	servers := p.otherWebhookServers()
	if len(servers) > 0 {
		out.add("\n# Webhooks that another program serves are left out, unless that runs too. It gets $(WEBHOOK_PORT) and $(WEBHOOK_CERT_DIR).")
		out.add("%s", neighboursExample)
	}
	for _, name := range servers {
		out.add("#   - {name: %s, workload: %[1]s, command: [./bin/webhook]}", yamltext.Scalar(name))
	}
}

func (p *Proposal) otherWebhookServers() (names []string) {
	if p.project.Install == nil || len(p.operator.command) == 0 {
		return nil
	}
	for _, other := range p.project.Install.Others {
		if other.ServesWebhooks {
			names = append(names, other.Name)
		}
	}
	return names
}

func (p *Proposal) renderPods(out *page) {
	out.add("  # It runs from its image, on a kind cluster, which needs Docker.")
	p.renderInstall(out)
	if !p.project.IsScaffolded {
		out.add("  # command: [%s]    # runs it as a local process instead, with no image", placeholder)
		return
	}
	image, build := p.operator.name+":handsoff", []string{"make"}
	if root := p.fromProfile(p.project.Root); root != "." {
		build = append(build, "-C", root)
	}
	out.add("  build: %s", yamltext.List(append(build, "docker-build", "IMG="+image)))
	out.add("  images: {%s: %s}", yamltext.Scalar(p.project.Install.Container.Name), yamltext.Scalar(image))
}

func (p *Proposal) renderInstall(out *page) {
	if namespace := p.project.Install.ApplyIn; namespace != "" {
		out.add("  namespace: %s    # where its bindings expect it", yamltext.Scalar(namespace))
	}
	switch install := p.project.Install; {
	case install.Kustomize != "":
		out.add("  kustomize: %s", yamltext.Scalar(p.fromProfile(install.Kustomize)))
	case install.CRDSwitch != "":
		out.add("  helm: {chart: %s, set: {%s: true}}", yamltext.Scalar(p.fromProfile(install.Chart)), install.CRDSwitch)
	case install.Chart != "":
		out.add("  helm: %s", yamltext.Scalar(p.fromProfile(install.Chart)))
	default:
		out.add("  manifests: %s", yamltext.List(p.allFromProfile(install.Manifests)))
	}
}

// These mark lines that the user has to fill in.
const (
	filterExample     = "# filter: "
	readyExample      = "# ready: "
	neighboursExample = "# neighbours:"
)

func (p *Proposal) renderWatch(out *page, w watch) {
	sample, clauses := yamltext.Scalar(p.fromProfile(w.sample)), clausesOf(w.filter)
	if w.isOff() {
		var entry page
		entry.add("  - sample: %s", sample)
		entry.addFilter(clauses)
		entry.addWhatWasSeen(w)
		out.add("  # %s is off, as %s. To test it, enable this:", yamltext.Comment(w.kind.Kind), yamltext.Comment(w.whyOff))
		out.addDisabled("  ", entry)
		return
	}

	out.add("  - sample: %s    # an object that the operator acts on", sample)
	if len(clauses) == 0 {
		out.add("    # Say which objects it claims to act on. With no filter, the checks that need decoys are skipped.")
		out.add("    # Other clauses: annotations, namespaces, namespaceLabels, names, fields, anyOf.")
		out.add("    %s{labels: %q}", filterExample, cmp.Or(p.guessLabels(), "example.com/managed=true"))
	} else {
		out.add("    # It is set up to act only on these. Add any further clause that it claims:")
		out.add("    # labels, annotations, namespaces, namespaceLabels, names, fields.")
		out.addFilter(clauses)
	}
	out.addWhatWasSeen(w)
	if w.Progress < probe.Unreachable {
		out.add("    # Say when its work is done, unless the usual conditions show that. If it cannot be here: {unreachable: REASON}")
		out.add("    %s%s", readyExample, profile.ConditionIsTrue("Ready"))
	}
	if w.Progress == probe.Ignored {
		out.add("    # passive: true    # if it writes nothing for these, not even a status")
	}
}

func (p *page) addWhatWasSeen(w watch) {
	if w.LabelsCompanions {
		p.add("    labelCompanions: true    # it selects what the sample refers to by the same labels")
	}
	if w.Progress == probe.Unreachable {
		p.add("    ready: {unreachable: %q}", w.Why)
	} else if w.Ready != "" {
		p.add("    %s    # the status in which its sample came to rest", w.Ready)
	}
}

func (p *page) addFilter(clauses []string) {
	if len(clauses) > 0 {
		p.add("    filter:\n      %s", strings.Join(clauses, "\n      "))
	}
}

func clausesOf(spec filter.Spec) (clauses []string) {
	if labels := spec.Labels[""]; labels != "" {
		clauses = append(clauses, "labels: "+yamltext.Scalar(labels))
	}
	if fields := spec.Fields[""]; fields != "" {
		clauses = append(clauses, "fields: "+yamltext.Scalar(fields))
	}
	if len(spec.Namespaces) > 0 {
		clauses = append(clauses, "namespaces: "+yamltext.List(spec.Namespaces))
	}
	if len(spec.AnyOf) > 0 {
		clauses = append(clauses, "anyOf:")
	}
	for _, branch := range spec.AnyOf {
		clauses = append(clauses, "  - {"+strings.Join(clausesOf(branch), ", ")+"}")
	}
	return clauses
}
