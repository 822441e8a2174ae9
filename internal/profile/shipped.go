package profile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/profile/render"
	"github.com/handsoff-e2e/handsoff/internal/profile/workload"
)

// loadShipped returns the objects that an operator ships.
func (l *loader) loadShipped(key string, spec operatorSpec, operator string, cluster render.Capabilities) (install render.Install) {
	namespace := cmp.Or(spec.Namespace, "default")
	if len(validation.IsDNS1123Label(namespace)) > 0 {
		l.refuse(key+".namespace", "%q cannot be the name of a namespace", namespace)
	}
	switch {
	case spec.Kustomize != "":
		var err error
		if install.Objects, err = render.Kustomize(l.resolve(spec.Kustomize)); err != nil {
			l.refuse(key+".kustomize", "it does not build: %v", err)
		}
	case spec.Helm != nil:
		release := render.Release{Name: cmp.Or(spec.Helm.Release, operator), Namespace: namespace, Capabilities: cluster}
		install = l.renderChart(key+".helm", *spec.Helm, release)
	default:
		install.Objects = l.readAll(key+".manifests", spec.Manifests)
	}
	for _, object := range install.All() {
		object.SetNamespace(cmp.Or(object.GetNamespace(), namespace))
	}
	if spec.replaces() {
		return inOneStep(install)
	}
	if !slices.ContainsFunc(install.Objects, func(object yamlfile.Object) bool { return workload.Lasts(object.Unstructured) }) {
		l.refuse(key, "it ships no Deployment, StatefulSet, DaemonSet or Pod, so nothing would run")
	}
	l.setImagesAndEnv(key, spec, install.All())
	return install
}

func (l *loader) setImagesAndEnv(key string, spec operatorSpec, objects []yamlfile.Object) {
	shipped, used := sets.New[string](), sets.New[string]()
	for _, object := range objects {
		if err := workload.Edit(object.Unstructured, func(pod *corev1.PodTemplateSpec) {
			for _, container := range workload.Containers(pod) {
				shipped.Insert(container.Image)
				if alias, found := aliasIn(spec.Images, container); found {
					container.Image = spec.Images[alias]
					used.Insert(alias)
				}
				for _, variable := range slices.Sorted(maps.Keys(spec.Env)) {
					workload.SetVariable(container, variable, spec.Env[variable])
				}
			}
		}); err != nil {
			l.note(object.Position.Errorf("%s %s: %v", object.GetKind(), object.GetName(), err))
		}
	}
	for _, alias := range slices.Sorted(maps.Keys(spec.Images)) {
		// Leaving it unused would test another image than the user thinks.
		if !used.Has(alias) {
			l.refuse(key+".images."+alias, "no container has that name or that image; the images are %s", strings.Join(sets.List(shipped), ", "))
		}
		if _, err := name.ParseReference(spec.Images[alias]); err != nil {
			l.refuse(key+".images."+alias, "%q cannot be the name of an image", spec.Images[alias])
		}
	}
}

// SetupSteps splits `setup` into what comes before the operators' manifests, and what needs a CRD among those, as a ClusterIssuer may.
func (p *Profile) SetupSteps() (early, late []yamlfile.Object) {
	for _, object := range p.Setup {
		kind := object.GroupVersionKind().GroupKind()
		definedInSetup := slices.ContainsFunc(p.Setup, func(crd yamlfile.Object) bool { return Defines(crd.Unstructured, kind) })
		if p.CRD(kind) != nil && !definedInSetup {
			late = append(late, object)
		} else {
			early = append(early, object)
		}
	}
	return early, late
}

// aliasIn finds the most exact of a container's names among the keys of `images`.
func aliasIn(overrides map[string]string, container *corev1.Container) (string, bool) {
	repository, _, _ := strings.Cut(container.Image, "@")
	if colon := strings.LastIndexByte(repository, ':'); colon > strings.LastIndexByte(repository, '/') {
		repository = repository[:colon]
	}
	for _, alias := range []string{container.Image, repository, path.Base(repository), container.Name} {
		if _, found := overrides[alias]; found {
			return alias, true
		}
	}
	return "", false
}

func (l *loader) renderChart(key string, spec helmSpec, release render.Release) render.Install {
	if spec.Chart == "" {
		l.refuse(key, "a `chart` is required")
		return render.Install{}
	}
	release.Chart, release.Set = l.resolve(spec.Chart), map[string]string{}
	for _, file := range spec.Values {
		release.Values = append(release.Values, l.resolve(file))
	}
	for setting, node := range spec.Set {
		release.Set[setting] = l.helmValue(key, node)
	}
	install, err := render.Helm(release)
	if err != nil {
		l.refuse(key, "the chart does not render: %v", err)
	}
	return install
}

// helmValue returns JSON. What would not come back as it was typed, such as the tag 1.10, is text, as with --set.
func (l *loader) helmValue(key string, node yaml.Node) string {
	value, err := yamlfile.Value(l.positions.At(key).File, &node, "", nil)
	l.note(err)
	if node.Kind == yaml.ScalarNode && node.Style == 0 && !strings.EqualFold(fmt.Sprint(value), node.Value) {
		value = node.Value
	}
	text, err := json.Marshal(value)
	l.note(err)
	return string(text)
}
