package profile

import (
	"cmp"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/cluster/node"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
	"github.com/handsoff-e2e/handsoff/internal/profile/sanitize"
)

// Profile is a checked profile, with the files that it names read.
type Profile struct {
	Name       string
	Cluster    Cluster
	Operator   Operator
	Neighbours []Operator
	Setup      []yamlfile.Object
	Bystanders []yamlfile.Object
	Watches    []Watch
	Agents     []node.Agent
	Policy     policy.Policy
	Skip       []Skip
	// RunLimit is zero where the profile sets none.
	RunLimit time.Duration
	// Idle is how much of the operator's time passes at the end, where its clock can be moved.
	Idle time.Duration
}

// Options is what a profile is checked against, beside its own files.
type Options struct {
	Overrides Overrides
	// Checks lists the ids that `skip`, `waivers` and `failOn` may name.
	Checks []string
}

// Load reads the profile at path. Its errors name the file, the line and the cause.
func Load(path string, options Options) (*Profile, error) {
	l := &loader{options: options}
	return l.loadFile(path, l.loadCluster, l.loadAgents, l.loadObjects, l.loadOperators, l.loadWatches, l.loadDecoys, l.loadPolicy, l.loadSkips)
}

// LoadUnwritten reads how to start the operator from the text of a profile that will be at path, and has no watches yet.
func LoadUnwritten(path, text string) (*Profile, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return nil, err
	}
	l := &loader{}
	return l.load(path, document.Content[0], l.loadCluster, l.loadObjects, l.loadOperators, l.loadPolicy)
}

// LoadPolicy reads only what the rules need of a profile, so the file may hold no more than `limits` and `waivers`.
// checks lists the ids that it may name.
func LoadPolicy(path string, checks []string) (policy.Policy, error) {
	l := &loader{options: Options{Checks: checks}}
	_, err := l.loadFile(path, l.loadWatchedKinds, l.loadPolicy)
	return l.Policy, err
}

// loader fills a Profile from a spec, in steps. A step notes a mistake and may go on, but no further step is taken.
type loader struct {
	Profile
	spec      spec
	dir       string
	options   Options
	positions yamlfile.Positions
	// mistake is the first that was found. Later ones often follow from it.
	mistake error
}

func (l *loader) loadFile(path string, steps ...func()) (*Profile, error) {
	roots, err := yamlfile.Documents(path)
	switch {
	case err != nil:
		return nil, err
	case len(roots) == 0:
		return nil, yamlfile.Position{File: path}.Errorf("a profile is one document, and this file is empty")
	case len(roots) > 1:
		return nil, yamlfile.Position{File: path, Line: roots[1].Line}.Errorf("a second document; a profile is one")
	}
	return l.load(path, roots[0], steps...)
}

func (l *loader) load(path string, root *yaml.Node, steps ...func()) (_ *Profile, err error) {
	l.dir = filepath.Dir(path)
	if l.positions, err = yamlfile.Decode(path, root, &l.spec); err != nil {
		return nil, err
	}
	for _, step := range append([]func(){l.loadHeader}, steps...) {
		step()
		if l.mistake != nil {
			return nil, l.mistake
		}
	}
	return &l.Profile, nil
}

// note keeps an error that has its position already. It takes nil too.
func (l *loader) note(err error) { l.mistake = cmp.Or(l.mistake, err) }

// refuse notes a mistake under a key.
func (l *loader) refuse(key, format string, args ...any) {
	l.note(l.positions.At(key).Errorf("%s: %s", key, fmt.Sprintf(format, args...)))
}

// check notes an error as a mistake under a key. It takes nil too.
func (l *loader) check(key string, err error) {
	if err != nil {
		l.refuse(key, "%v", err)
	}
}

// checkChoice refuses a value that is not among the choices. what says what those are, such as "a verb".
func (l *loader) checkChoice(key, value, what string, choices []string) {
	if !slices.Contains(choices, value) {
		l.refuse(key, "%q is not %s; %s", value, what, yamlfile.Suggest(value, choices))
	}
}

// apiVersions are two names for one format.
var apiVersions = []string{"handsoff/v1", policy.V2}

func (l *loader) loadHeader() {
	if version := l.spec.APIVersion; version != "" && !slices.Contains(apiVersions, version) {
		l.refuse("apiVersion", "%q is not %s", version, strings.Join(apiVersions, " or "))
	}
	if kind := l.spec.Kind; kind != "" && kind != "Profile" {
		l.refuse("kind", "%q is not Profile", kind)
	}
	l.Name = cmp.Or(l.spec.Name, l.spec.Operator.Name, "operator")
	l.Policy.APIVersion = policy.V2
}

func (l *loader) loadObjects() {
	l.Setup = l.readAll("setup", l.spec.Setup)
	for key, path := range items("bystanders", l.spec.Bystanders) {
		l.Bystanders = append(l.Bystanders, l.readAsSaved(key, path)...)
	}
}

func (l *loader) resolve(path string) string {
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(l.dir, path)
}

// read returns the objects at a path that the profile names under key, without what a cluster has added to them.
// It returns none only for a mistake.
func (l *loader) read(key, path string) []yamlfile.Object {
	objects := l.readAsSaved(key, path)
	for _, object := range objects {
		sanitize.AsWritten(object.Unstructured)
	}
	return objects
}

func (l *loader) readAsSaved(key, path string) []yamlfile.Object {
	if strings.TrimSpace(path) == "" {
		l.refuse(key, "a path is required")
		return nil
	}
	objects, err := yamlfile.Objects(l.resolve(path))
	l.check(key, err)
	if len(objects) == 0 {
		l.refuse(key, "%s holds no Kubernetes object", l.resolve(path))
	}
	return objects
}

func (l *loader) readAll(key string, paths []string) (objects []yamlfile.Object) {
	for key, path := range items(key, paths) {
		objects = append(objects, l.read(key, path)...)
	}
	return objects
}

func indexed(key string, i int) string { return fmt.Sprintf("%s[%d]", key, i) }

// items yields those of the list under a key, each with its own key, such as setup[0].
func items[T any](key string, list []T) iter.Seq2[string, T] {
	return func(yield func(string, T) bool) {
		for i, item := range list {
			if !yield(indexed(key, i), item) {
				return
			}
		}
	}
}
