package validate

import (
	"bytes"
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/profile/workload"
)

// Load reads a profile as a run does, and also refuses what the API server is certain to. A run leaves that to the server.
func Load(path string, options profile.Options) (*profile.Profile, error) {
	p, err := profile.Load(path, options)
	if err != nil {
		return nil, err
	}
	server := expect(p)
	server.refuse(checkEarlierRelease(p))
	for _, operator := range p.Operators() {
		server.install(operator)
	}
	_, late := p.SetupSteps()
	server.apply(late)
	for _, watch := range p.Watches {
		for _, draft := range append([]profile.Draft{watch.Control}, watch.Decoys...) {
			server.apply(writtenObjects(draft))
		}
	}
	if server.refusal != nil {
		return nil, server.refusal
	}
	return p, nil
}

// install applies what a run would of an operator's objects.
func (s *expectedServer) install(operator profile.Operator) {
	if operator.Replaces == nil {
		// A hook's Job may define further kinds.
		s.isNew = s.isNew && !slices.ContainsFunc(operator.PreInstall, func(hook yamlfile.Object) bool { return workload.Is(hook.Unstructured) })
		s.apply(slices.Concat(operator.RBAC, operator.All()))
		return
	}
	s.learn(operator.Objects)
	s.apply(slices.DeleteFunc(slices.Clone(operator.Objects), func(object yamlfile.Object) bool {
		return workload.Is(object.Unstructured) || s.lacksCRD(object.GroupVersionKind())
	}))
	s.refuse(s.checkVariables(operator))
}

// writtenObjects returns a copy and its companions with the variables filled in. A derived decoy has none, as a refusal only drops it.
func writtenObjects(draft profile.Draft) (objects []yamlfile.Object) {
	if draft.Derived {
		return nil
	}
	namespace := cmp.Or(draft.Object.GetNamespace(), profile.FreeNamespace)
	for _, object := range append([]*unstructured.Unstructured{draft.Object}, draft.Companions...) {
		text, _ := object.MarshalJSON() // It was read from YAML.
		text = bytes.ReplaceAll(text, []byte(profile.NameVariable), []byte(draft.Object.GetName()))
		text = bytes.ReplaceAll(text, []byte(profile.NamespaceVariable), []byte(namespace))
		filled := &unstructured.Unstructured{}
		if filled.UnmarshalJSON(text) == nil {
			objects = append(objects, yamlfile.Object{Unstructured: filled, Position: draft.Position})
		}
	}
	return objects
}
