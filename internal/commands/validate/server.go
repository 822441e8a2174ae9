package validate

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/cluster/binaries"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/profile/filter"
	"github.com/handsoff-e2e/handsoff/internal/profile/render"
	"github.com/handsoff-e2e/handsoff/internal/profile/webhooks"
)

// expectedServer stands in for the API server, as far as the profile tells what that will be like. In doubt it accepts.
type expectedServer struct {
	profile *profile.Profile
	secrets *redact.Secrets
	// isNew says that it has no CRD and no webhook but the profile's.
	isNew bool
	// builtIn lists the APIs of the local cluster, whose flags are known.
	builtIn *render.Capabilities

	// refusal is the first. Later ones often follow from it.
	refusal error
	stored  []yamlfile.Object
	crds    map[schema.GroupKind]*apiextensionsv1.CustomResourceDefinition
}

// expect returns a server with the objects of `setup` that come before the operators.
func expect(p *profile.Profile) *expectedServer {
	s := &expectedServer{profile: p, secrets: secretsOf(p), crds: map[schema.GroupKind]*apiextensionsv1.CustomResourceDefinition{}}
	switch p.Cluster.Provider {
	case profile.Local:
		s.isNew, s.builtIn = true, new(render.Predict(cmp.Or(p.Cluster.Version, binaries.DefaultVersion), nil))
	case profile.Kind:
		s.isNew = p.Cluster.Reuse == ""
	}
	early, _ := p.SetupSteps()
	s.apply(early)
	return s
}

func (s *expectedServer) refuse(err error) { s.refusal = cmp.Or(s.refusal, err) }

// learn takes the CRDs, which a run applies before the other objects of their step.
func (s *expectedServer) learn(objects []yamlfile.Object) {
	for _, object := range objects {
		if object.GroupVersionKind().GroupKind() != profile.CRDKind {
			continue
		}
		if crd := new(apiextensionsv1.CustomResourceDefinition); decode(object.Unstructured, crd) == nil {
			s.crds[schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}] = crd
		}
	}
}

func (s *expectedServer) apply(objects []yamlfile.Object) {
	s.learn(objects)
	for _, object := range objects {
		if err := s.admit(object.Unstructured); err != nil {
			refusal := fmt.Sprintf("the API server would refuse %s %s: %v", object.GetKind(), object.GetName(), err)
			s.refuse(object.Position.Errorf("%s", strings.ReplaceAll(s.secrets.MaskText(refusal), filter.Token, "<id>")))
		}
	}
	s.stored = append(s.stored, objects...)
}

func isBuiltInGroup(group string) bool {
	return scheme.Scheme.IsGroupRegistered(group) || group == profile.CRDKind.Group || group == "apiregistration.k8s.io"
}

func (s *expectedServer) lacksCRD(kind schema.GroupVersionKind) bool {
	return s.crds[kind.GroupKind()] == nil && !isBuiltInGroup(kind.Group)
}

// lacksKind is true only where it is certain that a custom kind is not served in that version.
func (s *expectedServer) lacksKind(kind schema.GroupVersionKind) bool {
	crd := s.crds[kind.GroupKind()]
	return s.isNew && (s.lacksCRD(kind) || crd != nil && servedAt(crd, kind.Version) < 0)
}

func servedAt(crd *apiextensionsv1.CustomResourceDefinition, version string) int {
	return slices.IndexFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
		return v.Name == version && v.Served
	})
}

func (s *expectedServer) admit(object *unstructured.Unstructured) error {
	kind := object.GroupVersionKind()
	crd := s.crds[kind.GroupKind()]
	switch {
	case s.lacksCRD(kind) && s.isNew:
		return fmt.Errorf("%s is not built in, and no CRD that is applied by then defines it; add that under `setup`", kind.GroupKind())
	case s.lacksCRD(kind):
		return nil
	case crd == nil:
		return s.admitBuiltIn(object)
	case !s.isNew:
		// It may have its own version of the CRD.
		return nil
	}
	at := servedAt(crd, kind.Version)
	if at < 0 {
		return fmt.Errorf("its CRD serves no version %s", kind.Version)
	}
	mistakes := metadataMistakes(object, validation.NameIsDNSSubdomain)
	if !s.mayMutate(kind.Group) {
		mistakes = append(mistakes, schemaMistakes(object, crd.Spec.Versions[at])...)
	}
	return mistakes.ToAggregate()
}

func (s *expectedServer) admitBuiltIn(object *unstructured.Unstructured) error {
	kind := object.GroupVersionKind()
	if s.isUnserved(kind) {
		return fmt.Errorf("version %s of Kubernetes does not serve that kind as %s", s.builtIn.KubernetesVersion, object.GetAPIVersion())
	}
	// A run replaces the placeholders that stand for a webhook's CA.
	object = object.DeepCopy()
	if err := webhooks.Edit(object, keepWebhook); err != nil {
		return err
	}
	if typed, err := scheme.Scheme.New(kind); err == nil {
		if err := decode(object, typed); err != nil {
			return err
		}
	}
	// Each kind has its own rule for names.
	anyName := func(string, bool) []string { return nil }
	return append(metadataMistakes(object, anyName), bindingMistakes(object)...).ToAggregate()
}

// isUnserved leaves to the server a kind of which client-go no longer knows, if the profile names an older version.
func (s *expectedServer) isUnserved(kind schema.GroupVersionKind) bool {
	isKnown := scheme.Scheme.Recognizes(kind) || s.profile.Cluster.Version == ""
	return s.builtIn != nil && isKnown && !slices.Contains(s.builtIn.APIVersions, path.Join(kind.GroupVersion().String(), kind.Kind))
}

// decode goes through JSON, whose errors name the field.
func decode(object *unstructured.Unstructured, into runtime.Object) error {
	text, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

func metadataMistakes(object *unstructured.Unstructured, checkName validation.ValidateNameFunc) field.ErrorList {
	return validation.ValidateObjectMetaAccessor(object, object.GetNamespace() != "", checkName, field.NewPath("metadata"))
}

// bindingMistakes are those of files that are written for kustomize to complete.
func bindingMistakes(object *unstructured.Unstructured) (mistakes field.ErrorList) {
	var binding rbacv1.ClusterRoleBinding
	if object.GetKind() != "ClusterRoleBinding" || decode(object, &binding) != nil {
		return nil
	}
	if kind := binding.RoleRef.Kind; kind != "ClusterRole" {
		mistakes = append(mistakes, field.NotSupported(field.NewPath("roleRef", "kind"), kind, []string{"ClusterRole"}))
	}
	for i, subject := range binding.Subjects {
		if subject.Kind == rbacv1.ServiceAccountKind && subject.Namespace == "" {
			mistakes = append(mistakes, field.Required(field.NewPath("subjects").Index(i).Child("namespace"),
				"if kustomize fills it in, name the kustomization with `kustomize`"))
		}
	}
	return mistakes
}
