package render

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
)

// Release is what `helm install` would be given.
type Release struct {
	// Chart is a folder or an archive, and Values are files.
	Chart  string
	Values []string
	// Set maps keys such as image.tag to values in JSON.
	Set             map[string]string
	Name, Namespace string
	// Capabilities need not have the CRDs in the chart's own crds folder.
	Capabilities
}

// Helm returns what installing the release would create: CRDs, templates and install hooks.
func Helm(release Release) (Install, error) {
	loaded, err := load(release.Chart)
	if err != nil {
		return Install{}, err
	}
	given, err := release.values()
	if err != nil {
		return Install{}, err
	}
	// This drops the subcharts that are switched off, and their CRDs with them.
	if err := chartutil.ProcessDependencies(loaded, given); err != nil {
		return Install{}, err
	}
	crdFiles := map[string]string{}
	for _, crd := range loaded.CRDObjects() {
		crdFiles[crd.Filename] = string(crd.File.Data)
	}
	crds, err := parse(crdFiles)
	if err != nil {
		return Install{}, err
	}
	values, err := release.renderValues(loaded, given, crds)
	if err != nil {
		return Install{}, err
	}
	files, err := engine.Engine{}.RenderWithContext(context.Background(), loaded, values)
	if err != nil {
		return Install{}, err
	}
	for name, template := range files {
		files[name] = splitAsHelm(template)
	}
	templates, err := parse(files)
	return sortIntoSteps(crds, templates), err
}

// splitAsHelm gives a rendered template the documents that Helm finds in it, which is more lenient than YAML.
func splitAsHelm(template string) string {
	documents := releaseutil.SplitManifests(template)
	keys := slices.Collect(maps.Keys(documents))
	sort.Sort(releaseutil.BySplitManifestsOrder(keys))
	var inOrder []string
	for _, key := range keys {
		inOrder = append(inOrder, documents[key])
	}
	return strings.Join(inOrder, "---\n")
}

func parse(files map[string]string) ([]yamlfile.Object, error) {
	var objects []yamlfile.Object
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if path.Base(name) == "NOTES.txt" {
			continue
		}
		found, err := yamlfile.Parse(name+rendered, []byte(files[name]))
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

func load(path string) (*chart.Chart, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, fmt.Errorf("%w; a chart is a folder or an archive on this machine, so fetch a remote one with `helm pull`", err)
	} else if err := yamlfile.CheckFile(path); err != nil && !info.IsDir() {
		return nil, err
	}
	loaded, err := loader.Load(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, wanted := range loaded.Metadata.Dependencies {
		if !slices.ContainsFunc(loaded.Dependencies(), func(present *chart.Chart) bool { return present.Name() == wanted.Name }) {
			return nil, fmt.Errorf("%s lacks its dependency %s; run `helm dependency build`", path, wanted.Name)
		}
	}
	return loaded, nil
}

func (r Release) values() (common.Values, error) {
	given := map[string]any{}
	for _, file := range r.Values {
		text, err := yamlfile.Text(file)
		if err != nil {
			return nil, err
		}
		more, err := loader.LoadValues(bytes.NewReader(text))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		given = loader.MergeMaps(given, more)
	}
	for _, key := range slices.Sorted(maps.Keys(r.Set)) {
		// Given as with --set, a number is an integer, which a template can compare with one.
		assign := strvals.ParseJSON
		if _, err := strconv.ParseInt(r.Set[key], 10, 64); err == nil {
			assign = strvals.ParseInto
		}
		if err := assign(key+"="+r.Set[key], given); err != nil {
			return nil, fmt.Errorf("set %s: %w", key, err)
		}
	}
	return given, nil
}

// renderValues adds the chart's own CRDs to the capabilities, as Helm installs those before it asks the cluster.
func (r Release) renderValues(loaded *chart.Chart, given common.Values, crds []yamlfile.Object) (common.Values, error) {
	// A chart compares versions as semver, which needs all three numbers.
	full := r.KubernetesVersion
	if strings.Count(full, ".") == 1 {
		full += ".0"
	}
	kubernetes, err := common.ParseKubeVersion(full)
	if err != nil {
		return nil, err
	}
	if wanted := loaded.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, kubernetes.String()) {
		return nil, fmt.Errorf("the chart needs Kubernetes %s, and is rendered for %s; set cluster.version", wanted, kubernetes)
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion, capabilities.APIVersions = *kubernetes, slices.Concat(r.APIVersions, servedByCRDs(crds))
	return commonutil.ToRenderValues(loaded, given, common.ReleaseOptions{Name: r.Name, Namespace: r.Namespace, Revision: 1, IsInstall: true}, capabilities)
}
