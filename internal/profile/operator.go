package profile

import (
	"cmp"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/profile/render"
)

// Operator says how to run the operator under test, or a neighbour.
type Operator struct {
	// UpgradeFrom is its earlier release, or nil.
	UpgradeFrom *Operator
	// Precedes is set for that release, to the name of the operator under test.
	Precedes string
	// Name is unique in the profile, and safe in a file's or an object's name.
	Name string
	// Dir is the working folder of Build and Command.
	Dir     string
	Build   []string
	Command []string
	Env     map[string]string
	// RBAC holds a command's accounts, roles and bindings: those under `rbac`, or those that it ships.
	RBAC []yamlfile.Object
	// KubeconfigOnly denies a command the in-cluster config.
	KubeconfigOnly bool
	// RealClock forbids moving the clock.
	RealClock bool
	// Replaces is set for a command that runs in place of a shipped container.
	Replaces *Replacement
	// Install is what the operator ships. If it runs in pods, the profile's images and variables are in place.
	render.Install
	// RenderFor is nil unless the operator has a chart. Install is rendered for the cluster that is expected, and this for the real one.
	RenderFor func(render.Capabilities) (render.Install, error)
	// LeftToHooks are the samples and companions of a kind that only a pre-install Job of this operator can define.
	LeftToHooks []yamlfile.Object
	// Position is where the profile says how to run it.
	Position yamlfile.Position
}

// InCluster reports whether the operator runs in pods.
func (o Operator) InCluster() bool { return len(o.Objects) > 0 && o.Replaces == nil }

// Operators lists the operator under test, and then its neighbours.
func (p *Profile) Operators() []Operator { return slices.Concat([]Operator{p.Operator}, p.Neighbours) }

func (l *loader) loadOperators() {
	l.Operator = l.loadOperator("operator", l.spec.Operator, l.Name)
	taken := []string{l.Operator.Name}
	for i, spec := range l.spec.Neighbours {
		key := indexed("neighbours", i)
		if spec.UpgradeFrom != nil {
			l.refuse(key+".upgradeFrom", "only the operator under test is upgraded, and this is a neighbour")
		}
		neighbour := l.loadOperator(key, spec, fmt.Sprintf("neighbour-%d", i+1))
		if slices.Contains(taken, neighbour.Name) {
			neighbour.Name += fmt.Sprintf("-%d", i+2)
		}
		taken = append(taken, neighbour.Name)
		l.Neighbours = append(l.Neighbours, neighbour)
	}
	if l.spec.Operator.UpgradeFrom != nil {
		l.loadEarlierRelease(taken)
	}
	for _, operator := range l.Programs() {
		l.checkPlacement(operator)
	}
}

const realClock = "real"

// sources are the keys that say what an operator ships.
var sources = []string{"manifests", "kustomize", "helm"}

func (l *loader) loadOperator(key string, spec operatorSpec, defaultName string) Operator {
	l.checkOperator(key, spec)
	dir, err := filepath.Abs(l.dir)
	l.note(err)
	operator := Operator{
		Name: SafeName(cmp.Or(spec.Name, defaultName)), Dir: dir, Build: spec.Build, Command: spec.Command, Env: spec.Env,
		KubeconfigOnly: !ptr.Deref(spec.InClusterConfig, true), RealClock: spec.Clock == realClock,
		Position: l.positions.At(l.firstGiven(key, append([]string{"command"}, sources...)...)),
	}

	// What the build step makes cannot be looked for yet.
	if len(spec.Build) > 0 {
		_, err = FindProgram(dir, spec.Build[0])
		l.check(key+".build", err)
	} else if len(spec.Command) > 0 {
		_, err = FindProgram(dir, spec.Command[0])
		l.check(key+".command", err)
	}

	if spec.Helm != nil {
		operator.RenderFor = func(cluster render.Capabilities) (render.Install, error) {
			again := *l
			install := again.loadShipped(key, spec, operator.Name, cluster)
			return install, again.mistake
		}
	}
	if spec.ships() {
		operator.Install = l.loadShipped(key, spec, operator.Name, render.Predict(l.expectedVersion(), l.Setup))
	} else {
		operator.RBAC = l.readAll(key+".rbac", spec.RBAC)
	}
	if spec.replaces() {
		l.loadReplacement(key, spec, &operator)
	}
	return operator
}

// checkOperator refuses keys that do not go together. Ignoring one would test something else than the user thinks.
func (l *loader) checkOperator(key string, spec operatorSpec) {
	given := slices.DeleteFunc(slices.Clone(sources), func(source string) bool { return !l.positions.Has(key + "." + source) })
	switch {
	case len(given) > 1:
		l.refuse(key+"."+given[1], "the operator already has `%s`; give one of the two", given[0])
	case spec.Clock != "" && spec.Clock != realClock:
		l.refuse(key+".clock", "the only value is `real`; leave the key out to have the clock moved where that is possible and safe")
	case spec.Clock != "" && key != "operator":
		l.refuse(key+".clock", "all programs of a run share one clock; set `operator.clock`")
	case len(spec.Command) == 0 && !spec.ships():
		l.refuse(key, "a command is required, such as `command: [./bin/manager]`, or else `manifests`, `kustomize` or `helm`")
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Env)) {
		if slices.Contains(ClusterVariables, name) && (spec.Env[name] != KubeconfigVariable || spec.inCluster()) {
			l.refuse(key+".env."+name, "it would lead the operator past the recorder; handsoff sets that itself")
		}
	}
	onlyIf := func(allowed bool, why string, keys ...string) {
		if misplaced := l.firstGiven(key, keys...); misplaced != "" && !allowed {
			l.refuse(misplaced, "%s", why)
		}
	}
	onlyIf(spec.inCluster(), "it is for an operator in pods, and this one is a command", "images")
	onlyIf(spec.ships(), "it is for `manifests`, `kustomize` and `helm`, and this operator has none of them", "namespace")
	onlyIf(!spec.inCluster(), "it is for a command, and this operator runs in pods", "inClusterConfig")
	onlyIf(spec.replaces(), "it is for a command beside `manifests`, `kustomize` or `helm`", "workload", "container", "webhooks")
	onlyIf(!spec.ships() && !spec.replaces(),
		"it is for a command with no manifests; this operator keeps the roles that it ships, and `setup` can add more", "rbac")
}

func (s operatorSpec) ships() bool { return len(s.Manifests) > 0 || s.Kustomize != "" || s.Helm != nil }

func (s operatorSpec) inCluster() bool { return s.ships() && len(s.Command) == 0 }

// replaces reports whether it is a command in place of a shipped container.
func (s operatorSpec) replaces() bool { return len(s.Command) > 0 && (s.ships() || s.Workload != "") }

// ClusterVariables are the variables by which a client finds a cluster.
var ClusterVariables = []string{"KUBECONFIG", "KUBERNETES_MASTER", "KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT"}

// FindProgram locates a command's first word: under dir if it has a slash, else on PATH.
func FindProgram(dir, program string) (string, error) {
	path := program
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		path = filepath.Join(dir, program)
	}
	found, err := exec.LookPath(path)
	switch {
	case err == nil:
		return found, nil
	case strings.Contains(program, " "):
		return "", fmt.Errorf("there is no program %q; no shell runs it, so write its words as a list: [%s]",
			program, strings.Join(strings.Fields(program), ", "))
	case strings.Contains(program, "/"):
		return "", fmt.Errorf("%s does not exist or is not executable; build it first, or give a `build` command", path)
	}
	return "", fmt.Errorf("%q is not on PATH", program)
}

var unsafeInName = regexp.MustCompile(`[^a-z0-9]+`)

// SafeName makes text fit in the name of a file or an object.
func SafeName(text string) string {
	name := strings.Trim(unsafeInName.ReplaceAllString(strings.ToLower(text), "-"), "-")
	return cmp.Or(strings.TrimRight(name[:min(len(name), 30)], "-"), "operator")
}

// UsesAggregatedRoles reports whether its files define a role that a controller has to fill, or bind a built-in one.
func (p *Profile) UsesAggregatedRoles() bool {
	objects := p.Setup
	for _, operator := range p.Programs() {
		objects = slices.Concat(objects, operator.RBAC)
	}
	return slices.ContainsFunc(objects, func(object yamlfile.Object) bool {
		bound, _, _ := unstructured.NestedString(object.Object, "roleRef", "name")
		return object.Object["aggregationRule"] != nil || slices.Contains([]string{"admin", "edit", "view"}, bound)
	})
}

// HasOwnRoles is false for a command that runs as cluster-admin.
func (o Operator) HasOwnRoles() bool { return o.InCluster() || len(o.RBAC) > 0 }
