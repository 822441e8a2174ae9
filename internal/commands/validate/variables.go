package validate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/profile"
)

// variableSource is a ConfigMap or a Secret that a container takes variables from.
type variableSource struct {
	kind, name string
	optional   *bool
}

// checkVariables refuses a command whose container needs a source that nothing makes.
func (s *expectedServer) checkVariables(operator profile.Operator) error {
	shipped := operator.Objects
	if operator.Replaces.Borrowed {
		shipped = s.profile.Operator.Objects
	}
	replaced, err := operator.Replaces.Find(shipped)
	if replaced == nil || !s.isNew {
		return err
	}
	for _, source := range variableSources(replaced.Container, operator.Env) {
		isSource := func(object yamlfile.Object) bool {
			return object.GetKind() == source.kind && object.GetName() == source.name
		}
		if !ptr.Deref(source.optional, false) && !slices.ContainsFunc(s.stored, isSource) {
			return operator.Position.Errorf("container %s takes variables from the %s %s, which nothing makes; add that under `setup`",
				replaced.Container.Name, source.kind, source.name)
		}
	}
	return nil
}

func variableSources(container *corev1.Container, overrides map[string]string) (sources []variableSource) {
	for _, from := range container.EnvFrom {
		if ref := from.ConfigMapRef; ref != nil {
			sources = append(sources, variableSource{"ConfigMap", ref.Name, ref.Optional})
		}
		if ref := from.SecretRef; ref != nil {
			sources = append(sources, variableSource{"Secret", ref.Name, ref.Optional})
		}
	}
	for _, variable := range container.Env {
		if _, isOverridden := overrides[variable.Name]; isOverridden || variable.ValueFrom == nil {
			continue
		}
		if ref := variable.ValueFrom.ConfigMapKeyRef; ref != nil {
			sources = append(sources, variableSource{"ConfigMap", ref.Name, ref.Optional})
		}
		if ref := variable.ValueFrom.SecretKeyRef; ref != nil {
			sources = append(sources, variableSource{"Secret", ref.Name, ref.Optional})
		}
	}
	return sources
}
