package project

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/profile/filter"
)

// watchesFile declares the controllers of operator-sdk's Helm and Ansible operators.
const watchesFile = "watches.yaml"

// Controller is one kind that the operator acts on.
type Controller struct {
	Kind schema.GroupVersionKind
	// IsDeclared is false where only a CRD suggests it.
	IsDeclared bool
	// Filter has the clauses that the project's configuration shows.
	Filter filter.Spec
	// Predicate is a place in the code that filters events, and Gate one that decides whether the controller starts at all.
	Predicate, Gate string
}

func (p *Project) readControllers(resources []resource) (err error) {
	var declared []Controller
	for _, each := range resources {
		kind, hasController := p.kindOf(each), each.Controller || len(each.Controllers) > 0
		// An API with no controller may be the format of a config file, which never gets a CRD.
		if each.API != nil && p.CRD(kind.GroupKind()) == nil && (hasController || len(p.CRDs) == 0) {
			return yamlfile.Position{File: p.at(crdDir)}.Errorf(
				"there is no CRD for %s yet; run `make manifests`, which also writes its roles, and then init again", kind.Kind)
		}
		if hasController {
			declared = append(declared, Controller{Kind: kind, IsDeclared: true})
		}
	}
	if len(declared) == 0 && p.IsScaffolded {
		if declared, err = readWatchesFile(p.at(watchesFile)); err != nil {
			return err
		}
	}
	if len(declared) == 0 {
		for _, crd := range p.CRDs {
			declared = append(declared, Controller{Kind: storedKind(crd)})
		}
	}

	for _, each := range declared {
		switch kind := each.Kind.GroupKind(); {
		case slices.ContainsFunc(p.Controllers, func(known Controller) bool { return known.Kind.GroupKind() == kind }):
		case p.CRD(kind) == nil && !scheme.Scheme.Recognizes(each.Kind):
			p.note("the manager will not start without the CRD of %s; add its file to `setup`, or give it to init with --setup", kind)
		default:
			each.Predicate = findPredicate(p.Root, kind.Kind)
			if p.Program != nil {
				each.Gate = p.Program.gateOf(kind.Kind)
			}
			p.Controllers = append(p.Controllers, each)
		}
	}
	return nil
}

func readWatchesFile(path string) (declared []Controller, _ error) {
	var watches []struct {
		schema.GroupVersionKind
		Selector *metav1.LabelSelector
	}
	if err := readYAML(path, &watches); err != nil {
		return nil, err
	}
	for _, watch := range watches {
		controller := Controller{Kind: watch.GroupVersionKind, IsDeclared: true}
		selector, err := metav1.LabelSelectorAsSelector(watch.Selector)
		if err != nil {
			return nil, yamlfile.Position{File: path}.Errorf("the selector of %s: %v", watch.Kind, err)
		}
		if selector.String() != "" {
			controller.Filter.Labels = filter.Selector{"": selector.String()}
		}
		declared = append(declared, controller)
	}
	return declared, nil
}

var predicateCall = regexp.MustCompile(`\b(WithEventFilter|WithPredicates)\(`)

// findPredicate only points at the code. A filter that was derived from the code would share its mistakes.
func findPredicate(root, kind string) string {
	for _, dir := range []string{"internal/controller", "internal/controller/*", "controllers", "controllers/*"} {
		paths, _ := filepath.Glob(filepath.Join(root, dir, strings.ToLower(kind)+"_controller.go"))
		for _, path := range paths {
			source, _ := os.ReadFile(path) // It is only a hint.
			for i, line := range strings.Split(string(source), "\n") {
				if code, _, _ := strings.Cut(line, "//"); predicateCall.MatchString(code) {
					return fmt.Sprintf("%s:%d", path, i+1)
				}
			}
		}
	}
	return ""
}
