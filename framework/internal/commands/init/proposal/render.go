package proposal

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/yamltext"
	"github.com/handsoff-e2e/handsoff/framework/internal/commands/init/project"
	"github.com/handsoff-e2e/handsoff/framework/internal/profile/filter"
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

func (p *Proposal) render(run string) string {
	var out page
	out.add("# How handsoff tests this operator. Paths are relative to this file.")
	out.add("# Run it with: %s", yamltext.Comment(run))
	out.add("apiVersion: handsoff/v1\nkind: Profile\nname: %s", yamltext.Scalar(p.operator.name))
	if p.KubernetesVersion != "" {
		out.add("cluster: {version: %s}", yamltext.Scalar(p.KubernetesVersion))
	}
	out.add("\noperator:")
	if len(p.operator.command) == 0 {
		out.add("  # It runs from its image, on a kind cluster, which needs Docker.")
		out.lines = append(out.lines, p.inPods().lines...)
	} else {
		p.renderCommand(&out)
	}
	p.renderSetup(&out)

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
	return strings.Join(out.lines, "\n") + "\n"
}

func (p *Proposal) renderCommand(out *page) {
	o := p.operator
	if o.mainPackage != "" {
		out.add("  build: %s", yamltext.List(o.build(o.command[0])))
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
	if len(o.rbac) == 0 {
		out.add("  # rbac: [rbac.yaml]    # its real roles; without them it is cluster-admin")
	} else {
		out.add("  rbac:    # its own permissions; without this key it is cluster-admin")
	}
	for _, path := range p.allFromProfile(o.rbac) {
		out.add("    - %s", yamltext.Scalar(path))
	}

	switch manager := p.project.Manager; {
	case manager != nil && manager.HasWebhooks:
		out.add("  # To test the webhooks too, run it in pods on kind. These keys then replace those above, and")
		out.add("  # `setup` lists what it depends on, such as cert-manager, in place of the CRDs.")
		out.addDisabled("  ", p.inPods())
	case o.isUnknown():
		out.add("  # An operator that ships as an image runs in pods on kind. One of these then replaces `command`:")
		out.add("  # manifests: [dist/install.yaml]\n  # kustomize: config/default\n  # helm: charts/my-operator")
	}
}

func (p *Proposal) inPods() (out page) {
	image, build := p.operator.name+":handsoff", []string{"make"}
	if root := p.fromProfile("."); root != "." {
		build = append(build, "-C", root)
	}
	out.add("  build: %s", yamltext.List(append(build, "docker-build", "IMG="+image)))
	out.add("  kustomize: %s", yamltext.Scalar(p.fromProfile(project.Kustomization)))
	out.add("  images: {%s: %s}", yamltext.Scalar(p.project.Manager.Container), yamltext.Scalar(image))
	return out
}

func (p *Proposal) renderSetup(out *page) {
	setup := p.project.Setup
	if len(p.operator.command) == 0 {
		// The kustomization has the project's own CRDs.
		setup = p.Setup
	}
	if len(setup) == 0 {
		out.add("\n# setup: [crds.yaml]    # files or folders that are applied first")
	} else {
		out.add("\nsetup: %s    # applied first", yamltext.List(p.allFromProfile(setup)))
	}
}

// filterExample marks the line that the user has to fill in.
const filterExample = "# filter: "

func (p *Proposal) renderWatch(out *page, w watch) {
	var entry page
	entry.add("  - sample: %s    # an object that the operator acts on", yamltext.Scalar(p.fromProfile(w.sample)))
	if w.predicate != "" {
		entry.add("    # The controller filters events at %s.", yamltext.Comment(p.fromProfile(w.predicate)))
	}
	if clauses := clausesOf(w.filter); len(clauses) == 0 {
		entry.add("    # Say which objects it claims to act on. With no filter, the checks that need decoys are skipped.")
		entry.add("    # Other clauses: annotations, namespaces, namespaceLabels, names, fields, anyOf.")
		entry.add("    %s{labels: %q}", filterExample, cmp.Or(p.guessLabels(), "example.com/managed=true"))
	} else {
		entry.add("    # It is set up to act only on these. Add any further clause that it claims:")
		entry.add("    # labels, annotations, namespaces, namespaceLabels, names, fields.")
		entry.add("    filter:\n      %s", strings.Join(clauses, "\n      "))
	}
	if w.ignored || !p.WantsTrial() {
		entry.add("    # passive: true    # if it writes nothing for these, not even a status")
	}

	if !w.off {
		out.lines = append(out.lines, entry.lines...)
		return
	}
	out.add("  # It watches %s too, and wrote nothing for a sample. If it does act on some, enable this:", yamltext.Comment(w.kind.Kind))
	out.addDisabled("  ", entry)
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
