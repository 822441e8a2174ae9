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
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/profile/render"
	"github.com/handsoff-e2e/handsoff/internal/profile/workload"
)

// loadShipped returns the objects that an operator ships.
func (l *loader) loadShipped(key string, spec operatorSpec, operator string, cluster render.Capabilities) (render.Install, error) {
	spec.Namespace = cmp.Or(spec.Namespace, "default")
	if len(validation.IsDNS1123Label(spec.Namespace)) > 0 {
		return render.Install{}, l.errorf(key+".namespace", "%q cannot be the name of a namespace", spec.Namespace)
	}
	install, err := l.render(key, spec, operator, cluster)
	if err != nil {
		return render.Install{}, err
	}
	for _, object := range install.All() {
		if object.GetNamespace() == "" {
			object.SetNamespace(spec.Namespace)
		}
	}
	if spec.replaces() {
		return inOneStep(install), nil
	}
	if !slices.ContainsFunc(install.Objects, func(object yamlfile.Object) bool { return workload.Lasts(object.Unstructured) }) {
		return render.Install{}, l.errorf(key, "it ships no Deployment, StatefulSet, DaemonSet or Pod, so nothing would run")
	}

	var images []string
	unused := maps.Clone(spec.Images)
	for _, object := range install.All() {
		if err := workload.Edit(object.Unstructured, func(pod *corev1.PodTemplateSpec) {
			for _, container := range workload.Containers(pod) {
				images = append(images, container.Image)
				if alias, found := aliasIn(spec.Images, container); found {
					container.Image = spec.Images[alias]
					delete(unused, alias)
				}
				for _, variable := range slices.Sorted(maps.Keys(spec.Env)) {
					workload.SetVariable(container, variable, spec.Env[variable])
				}
			}
		}); err != nil {
			return render.Install{}, object.Position.Errorf("%s %s: %v", object.GetKind(), object.GetName(), err)
		}
	}

	for _, alias := range slices.Sorted(maps.Keys(spec.Images)) {
		// Leaving it unused would test another image than the user thinks.
		if _, isUnused := unused[alias]; isUnused {
			slices.Sort(images)
			return render.Install{}, l.errorf(key+".images."+alias,
				"no container has that name or that image; the images are %s", strings.Join(slices.Compact(images), ", "))
		}
		if _, err := name.ParseReference(spec.Images[alias]); err != nil {
			return render.Install{}, l.errorf(key+".images."+alias, "%q cannot be the name of an image", spec.Images[alias])
		}
	}
	return install, nil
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

func (l *loader) render(key string, spec operatorSpec, operator string, cluster render.Capabilities) (render.Install, error) {
	switch {
	case spec.Kustomize != "":
		objects, err := render.Kustomize(l.resolve(spec.Kustomize))
		if err != nil {
			return render.Install{}, l.errorf(key+".kustomize", "it does not build: %v", err)
		}
		return render.Install{Objects: objects}, nil
	case spec.Helm != nil:
		release := render.Release{Name: cmp.Or(spec.Helm.Release, operator), Namespace: spec.Namespace, Capabilities: cluster}
		return l.renderChart(key+".helm", *spec.Helm, release)
	}
	objects, err := l.readAll(key+".manifests", spec.Manifests)
	return render.Install{Objects: objects}, err
}

func (l *loader) renderChart(key string, spec helmSpec, release render.Release) (render.Install, error) {
	if spec.Chart == "" {
		return render.Install{}, l.errorf(key, "a `chart` is required")
	}
	release.Chart, release.Set = l.resolve(spec.Chart), map[string]string{}
	for _, file := range spec.Values {
		release.Values = append(release.Values, l.resolve(file))
	}
	for setting, node := range spec.Set {
		text, err := helmValue(l.positions.At(key).File, &node)
		if err != nil {
			return render.Install{}, err
		}
		release.Set[setting] = text
	}
	install, err := render.Helm(release)
	if err != nil {
		return render.Install{}, l.errorf(key, "the chart does not render: %v", err)
	}
	return install, nil
}

// helmValue returns JSON. What would not come back as it was typed, such as the tag 1.10, is text, as with --set.
func helmValue(file string, node *yaml.Node) (string, error) {
	value, err := yamlfile.Value(file, node, "", nil)
	if err != nil {
		return "", err
	}
	if node.Kind == yaml.ScalarNode && node.Style == 0 && !strings.EqualFold(fmt.Sprint(value), node.Value) {
		value = node.Value
	}
	text, err := json.Marshal(value)
	return string(text), err
}
