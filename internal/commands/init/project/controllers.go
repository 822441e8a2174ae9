package project

import (
	"slices"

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
}

func (p *Project) readControllers(resources []resource) (err error) {
	var declared []Controller
	for _, each := range resources {
		kind, hasController := p.kindOf(each), each.Controller || len(each.Controllers) > 0
		if each.API != nil && len(p.CRDs) == 0 {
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
			p.note("the project declares %s, and has no CRD for it; if the manager needs that, add its file to `setup`, or give it to init with --setup", kind)
		default:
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
