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

	"github.com/handsoff-e2e/handsoff/framework/internal/yamlfile"
)

// Operator says how to run the operator under test, or a neighbour.
type Operator struct {
	// Name is unique in the profile, and safe in a file's or an object's name.
	Name string
	// Dir is the working folder of Build and Command.
	Dir     string
	Build   []string
	Command []string
	Env     map[string]string
	RBAC    []yamlfile.Object
	// Position is where the profile gives the command.
	Position yamlfile.Position
}

func (l *loader) loadOperators() (err error) {
	if l.Operator, err = l.loadOperator("operator", l.spec.Operator, l.Name); err != nil {
		return err
	}
	taken := []string{l.Operator.Name}
	for i, spec := range l.spec.Neighbours {
		key := indexed("neighbours", i)
		neighbour, err := l.loadOperator(key, spec, fmt.Sprintf("neighbour-%d", i+1))
		if err != nil {
			return err
		}
		if slices.Contains(taken, neighbour.Name) {
			neighbour.Name += fmt.Sprintf("-%d", i+2)
		}
		taken = append(taken, neighbour.Name)
		l.Neighbours = append(l.Neighbours, neighbour)
	}
	return nil
}

func (l *loader) loadOperator(key string, spec operatorSpec, defaultName string) (Operator, error) {
	for _, launcher := range []string{"manifests", "kustomize", "helm", "images"} {
		if l.positions.Has(key + "." + launcher) {
			return Operator{}, l.errorf(key+"."+launcher, "this version of handsoff runs an operator only as a `command`")
		}
	}
	if len(spec.Command) == 0 {
		return Operator{}, l.errorf(key, "a command is required, such as `command: [./bin/manager]`")
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Env)) {
		if leadsToCluster(name) && spec.Env[name] != "$(KUBECONFIG)" {
			return Operator{}, l.errorf(key+".env."+name, "it would lead the operator past the recorder; handsoff sets KUBECONFIG itself")
		}
	}
	dir, err := filepath.Abs(l.dir)
	if err != nil {
		return Operator{}, err
	}

	// What the build step makes cannot be looked for yet.
	firstKey, first := key+".command", spec.Command
	if len(spec.Build) > 0 {
		firstKey, first = key+".build", spec.Build
	}
	if _, err := FindProgram(dir, first[0]); err != nil {
		return Operator{}, l.errorf(firstKey, "%v", err)
	}

	rbac, err := l.readAll(key+".rbac", spec.RBAC)
	return Operator{
		Name: safeName(cmp.Or(spec.Name, defaultName)), Dir: dir, Build: spec.Build, Command: spec.Command,
		Env: spec.Env, RBAC: rbac, Position: l.positions.At(key + ".command"),
	}, err
}

// ClusterVariables are the variables by which a client finds a cluster.
var ClusterVariables = []string{"KUBECONFIG", "KUBERNETES_MASTER", "KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT"}

func leadsToCluster(variable string) bool { return slices.Contains(ClusterVariables, variable) }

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

func safeName(text string) string {
	name := unsafeInName.ReplaceAllString(strings.ToLower(text), "-")
	return cmp.Or(strings.Trim(name[:min(len(name), 30)], "-"), "operator")
}
