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

	"github.com/handsoff-e2e/handsoff/framework/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/framework/internal/profile/filter"
)

// watchesFile declares the controllers of operator-sdk's Helm and Ansible operators.
const watchesFile = "watches.yaml"

func (p *Project) readControllers(resources []resource) error {
	var declared []Controller
	for _, each := range resources {
		if each.Controller {
			declared = append(declared, Controller{Kind: each.kind(), Predicate: findPredicate(each.Kind)})
		}
	}
	if len(declared) == 0 {
		var err error
		if declared, err = readWatchesFile(); err != nil {
			return err
		}
	}
	if len(declared) == 0 {
		for _, crd := range p.CRDs {
			declared = append(declared, Controller{Kind: storedKind(crd), Predicate: findPredicate(crd.Spec.Names.Kind)})
		}
	}

	for _, each := range declared {
		switch kind := each.Kind.GroupKind(); {
		case slices.ContainsFunc(p.Controllers, func(known Controller) bool { return known.Kind.GroupKind() == kind }):
		case p.CRD(kind) == nil && !scheme.Scheme.Recognizes(each.Kind):
			p.note("the manager will not start without the CRD of %s; add its file to `setup`, or give it to init with --setup", kind)
		default:
			p.Controllers = append(p.Controllers, each)
		}
	}
	return nil
}

func readWatchesFile() (declared []Controller, _ error) {
	var watches []struct {
		schema.GroupVersionKind
		Selector *metav1.LabelSelector
	}
	if err := readYAML(watchesFile, &watches); err != nil {
		return nil, err
	}
	for _, watch := range watches {
		controller := Controller{Kind: watch.GroupVersionKind}
		selector, err := metav1.LabelSelectorAsSelector(watch.Selector)
		if err != nil {
			return nil, yamlfile.Position{File: watchesFile}.Errorf("the selector of %s: %v", watch.Kind, err)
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
func findPredicate(kind string) string {
	for _, dir := range []string{"internal/controller", "internal/controller/*", "controllers", "controllers/*"} {
		paths, _ := filepath.Glob(filepath.Join(dir, strings.ToLower(kind)+"_controller.go"))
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
