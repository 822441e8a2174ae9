package profile

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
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
	roots, err := yamlfile.Documents(path)
	switch {
	case err != nil:
		return nil, err
	case len(roots) == 0:
		return nil, yamlfile.Position{File: path}.Errorf("the profile is empty; it needs an operator and a watch")
	case len(roots) > 1:
		return nil, yamlfile.Position{File: path, Line: roots[1].Line}.Errorf("a second document; a profile is one")
	}

	l := &loader{options: options}
	return l.load(path, roots[0], l.loadWatches, l.loadPolicy, l.loadSkips, l.loadWaivers)
}

// LoadUnwritten reads how to start the operator from the text of a profile that will be at path, and has no watches yet.
func LoadUnwritten(path, text string) (*Profile, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return nil, err
	}
	l := &loader{}
	return l.load(path, document.Content[0], l.loadPolicy)
}

// load reads the cluster and the operators, and then takes the further steps.
func (l *loader) load(path string, root *yaml.Node, further ...func() error) (_ *Profile, err error) {
	l.dir = filepath.Dir(path)
	if l.positions, err = yamlfile.Decode(path, root, &l.spec); err != nil {
		return nil, err
	}
	l.Name = cmp.Or(l.spec.Name, l.spec.Operator.Name, "operator")
	for _, step := range append([]func() error{l.checkHeader, l.loadCluster, l.loadObjects, l.loadOperators, l.checkPlacement}, further...) {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return &l.Profile, nil
}

// loader fills a Profile from a spec, one part at a time.
type loader struct {
	Profile
	spec      spec
	dir       string
	options   Options
	positions yamlfile.Positions
}

func (l *loader) errorf(key, format string, args ...any) error {
	return l.positions.At(key).Errorf("%s: %s", key, fmt.Sprintf(format, args...))
}

// apiVersions are two names for one format.
var apiVersions = []string{"handsoff/v1", policy.V2}

func (l *loader) checkHeader() error {
	if version := l.spec.APIVersion; version != "" && !slices.Contains(apiVersions, version) {
		return l.errorf("apiVersion", "%q is not %s", version, strings.Join(apiVersions, " or "))
	}
	l.Policy.APIVersion = policy.V2
	if kind := l.spec.Kind; kind != "" && kind != "Profile" {
		return l.errorf("kind", "%q is not Profile", kind)
	}
	return nil
}

func (l *loader) loadObjects() (err error) {
	if l.Setup, err = l.readAll("setup", l.spec.Setup); err != nil {
		return err
	}
	for i, path := range l.spec.Bystanders {
		dump, err := l.readAsSaved(indexed("bystanders", i), path)
		if err != nil {
			return err
		}
		l.Bystanders = append(l.Bystanders, dump...)
	}
	return nil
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
func (l *loader) read(key, path string) ([]yamlfile.Object, error) {
	objects, err := l.readAsSaved(key, path)
	for _, object := range objects {
		sanitize.AsWritten(object.Unstructured)
	}
	return objects, err
}

func (l *loader) readAsSaved(key, path string) ([]yamlfile.Object, error) {
	if strings.TrimSpace(path) == "" {
		return nil, l.errorf(key, "a path is required")
	}
	objects, err := yamlfile.Objects(l.resolve(path))
	if err != nil {
		return nil, l.errorf(key, "%v", err)
	}
	if len(objects) == 0 {
		return nil, l.errorf(key, "%s holds no Kubernetes object", l.resolve(path))
	}
	return objects, nil
}

func (l *loader) readAll(key string, paths []string) ([]yamlfile.Object, error) {
	var objects []yamlfile.Object
	for i, path := range paths {
		found, err := l.read(indexed(key, i), path)
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

func indexed(key string, i int) string { return fmt.Sprintf("%s[%d]", key, i) }
