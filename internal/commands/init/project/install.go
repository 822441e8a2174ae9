package project

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/cluster/binaries"
	"github.com/handsoff-e2e/handsoff/internal/profile/render"
	"github.com/handsoff-e2e/handsoff/internal/profile/workload"
)

// Install is how the operator ships: by one of Kustomize, Chart and Manifests.
type Install struct {
	Kustomize, Chart string
	Manifests        []string
	// CRDSwitch is a value that has to be true for the chart to have its CRDs.
	CRDSwitch string
	// ApplyIn is the namespace that its bindings take its objects to be in, if they name none themselves.
	ApplyIn string
	// Workload is the operator's own. It is empty where there are only roles.
	Workload
	// Others are the rest of the workloads that it ships.
	Others []Workload

	objects []yamlfile.Object
}

func (i *Install) path() string {
	if len(i.Manifests) > 0 {
		return filepath.Dir(i.Manifests[0])
	}
	return cmp.Or(i.Kustomize, i.Chart)
}

// maxCandidates bounds how many kustomizations and charts are rendered in the search for the operator's.
const maxCandidates = 30

// findInstall takes the likeliest candidate that gives a workload some role, and if possible one that is named like the program.
func (p *Project) findInstall(binary string) *Install {
	if p.IsScaffolded {
		if install := p.scaffoldedInstall(binary); install != nil {
			return install
		}
		if install := p.scaffoldedSources(binary); install != nil {
			return install
		}
	}
	candidates := p.candidates()
	var mistakes []error
	var withRoles []*Install
	for _, install := range candidates[:min(len(candidates), maxCandidates)] {
		if err := p.load(install, binary); err != nil {
			mistakes = append(mistakes, yamlfile.Position{File: install.path()}.Errorf("%v", err))
		} else if install.hasRoles && (install.Runs(binary) || p.Program == nil || install.Runs(p.Program.Package)) {
			return install
		} else if install.hasRoles {
			withRoles = append(withRoles, install)
		}
	}
	if len(withRoles) > 0 {
		return withRoles[0]
	}
	if len(mistakes) > 0 {
		p.note("what may deploy the operator is passed over: %v", errors.Join(mistakes...))
	}
	return nil
}

// candidates lists first what is named like an operator, then what is nearest, and then what is no variant such as app-prometheus.yaml.
func (p *Project) candidates() (all []*Install) {
	for _, dir := range p.found.kustomizations {
		all = append(all, &Install{Kustomize: dir})
	}
	for _, file := range p.found.manifests {
		if slices.ContainsFunc(file.objects, isWorkload) && !slices.Contains(p.found.kustomizations, filepath.Dir(file.path)) {
			all = append(all, &Install{Manifests: p.manifestsAround(file)})
		}
	}
	for _, dir := range p.found.charts {
		all = append(all, &Install{Chart: dir})
	}
	all = slices.DeleteFunc(all, func(install *Install) bool { return isUnder(install.path(), isSideFolder) })
	rank := func(install *Install) []int {
		name := filepath.Base(install.path())
		isLikely := controllerName.MatchString(name) || slices.Contains([]string{p.Name, "default", "deploy", "install", "manifests", "dist", "k8s"}, name)
		extraWords := 0
		if len(install.Manifests) == 1 {
			extraWords = strings.Count(filepath.Base(install.Manifests[0]), "-")
		}
		return []int{lastIf(!isLikely), depth(install.path()), extraWords}
	}
	slices.SortStableFunc(all, func(a, b *Install) int { return slices.Compare(rank(a), rank(b)) })
	return all
}

// lastIf is one part of a rank, of which the lowest comes first.
func lastIf(isWorse bool) int {
	if isWorse {
		return 1
	}
	return 0
}

func isWorkload(object yamlfile.Object) bool { return workload.Lasts(object.Unstructured) }

func isBinding(object yamlfile.Object) bool {
	return strings.HasSuffix(object.GetKind(), "RoleBinding")
}

// supportingKinds are what a workload is deployed with, and what is hardly ever a sample.
var supportingKinds = []string{
	"Namespace", "ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding", "Service",
	"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", crdKind.Kind,
}

// manifestsAround adds the files beside a workload's that support it, unless that one is a whole install.
func (p *Project) manifestsAround(file manifest) []string {
	paths := []string{file.path}
	if slices.ContainsFunc(file.objects, isBinding) {
		return paths
	}
	dir := filepath.Dir(file.path)
	for _, other := range p.found.manifests {
		isNear := filepath.Dir(other.path) == dir || filepath.Dir(other.path) == filepath.Join(dir, "rbac")
		supports := slices.ContainsFunc(other.objects, func(object yamlfile.Object) bool { return slices.Contains(supportingKinds, object.GetKind()) })
		if isNear && supports && !slices.ContainsFunc(other.objects, isWorkload) {
			paths = append(paths, other.path)
		}
	}
	return paths
}

// load renders the install as a run will, and finds the operator in it.
func (p *Project) load(install *Install, binary string) (err error) {
	switch {
	case install.Kustomize != "":
		install.objects, err = render.Kustomize(install.Kustomize)
	case install.Chart != "":
		err = p.renderChart(install)
	default:
		install.objects, err = readAll(install.Manifests)
	}
	if err != nil {
		return err
	}
	for _, object := range install.objects {
		if object.GetKind() == rbacv1.ServiceAccountKind && object.GetNamespace() == "" && install.Chart == "" {
			install.ApplyIn = cmp.Or(install.ApplyIn, workload.BoundNamespace(install.objects, object.GetName()))
		}
	}
	for _, object := range install.objects {
		object.SetNamespace(cmp.Or(object.GetNamespace(), install.ApplyIn, defaultNamespace))
	}
	workloads, err := workloadsIn(install.objects)
	if len(workloads) > 0 {
		slices.SortStableFunc(workloads, func(a, b Workload) int { return slices.Compare(a.rank(binary), b.rank(binary)) })
		install.Workload, install.Others = workloads[0], workloads[1:]
	}
	return err
}

func readAll(paths []string) (all []yamlfile.Object, _ error) {
	for _, path := range paths {
		objects, err := yamlfile.Objects(path)
		if err != nil {
			return nil, err
		}
		all = append(all, objects...)
	}
	return all, nil
}

// crdSwitches are the values by which charts commonly leave their CRDs out.
var crdSwitches = []string{"crds.enabled", "crds.install", "crds.create", "installCRDs"}

func (p *Project) renderChart(install *Install) error {
	release := render.Release{
		Chart: install.Chart, Name: p.Name, Namespace: defaultNamespace, Capabilities: render.Predict(binaries.DefaultVersion, nil),
	}
	rendered, err := render.Helm(release)
	install.objects = rendered.All()
	if err != nil || slices.ContainsFunc(install.objects, isCRD) {
		return err
	}
	for _, key := range crdSwitches {
		release.Set = map[string]string{key: "true"}
		// A chart with a schema refuses a value that it does not know.
		if rendered, err := render.Helm(release); err == nil && slices.ContainsFunc(rendered.All(), isCRD) {
			install.objects, install.CRDSwitch = rendered.All(), key
			break
		}
	}
	return nil
}
