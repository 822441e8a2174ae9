package render

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	"helm.sh/helm/v4/pkg/strvals"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/handsoff-e2e/handsoff/framework/internal/yamlfile"
)

// Release is what `helm install` would be given.
type Release struct {
	// Chart is a folder or an archive, and Values are files.
	Chart  string
	Values []string
	// Set maps keys such as image.tag to values in JSON.
	Set             map[string]string
	Name, Namespace string
	// KubernetesVersion and APIVersions stand for the cluster, which does not exist yet.
	KubernetesVersion string
	APIVersions       []string
}

// Helm returns what installing the release would create: CRDs, templates and install hooks.
func Helm(release Release) ([]yamlfile.Object, error) {
	loaded, err := load(release.Chart)
	if err != nil {
		return nil, err
	}
	values, err := release.values(loaded)
	if err != nil {
		return nil, err
	}
	files, err := engine.Engine{}.RenderWithContext(context.Background(), loaded, values)
	if err != nil {
		return nil, err
	}
	for _, crd := range loaded.CRDObjects() {
		files[crd.Filename] = string(crd.File.Data)
	}

	var objects []yamlfile.Object
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if path.Base(name) == "NOTES.txt" {
			continue
		}
		found, err := yamlfile.Parse(name+rendered, []byte(files[name]))
		if err != nil {
			return nil, err
		}
		objects = append(objects, slices.DeleteFunc(found, servesLaterStep)...)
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

func (r Release) values(loaded *chart.Chart) (common.Values, error) {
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
	if err := chartutil.ProcessDependencies(loaded, given); err != nil {
		return nil, err
	}

	// A chart compares versions as semver, which needs all three numbers.
	full := version.MustParseGeneric(r.KubernetesVersion)
	kubernetes, err := common.ParseKubeVersion(fmt.Sprintf("v%d.%d.%d", full.Major(), full.Minor(), full.Patch()))
	if err != nil {
		return nil, err
	}
	if wanted := loaded.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, kubernetes.String()) {
		return nil, fmt.Errorf("the chart needs Kubernetes %s, and is rendered for %s; set cluster.version", wanted, kubernetes)
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion, capabilities.APIVersions = *kubernetes, slices.Concat(capabilities.APIVersions, r.APIVersions)
	return commonutil.ToRenderValues(loaded, given, common.ReleaseOptions{Name: r.Name, Namespace: r.Namespace, Revision: 1, IsInstall: true}, capabilities)
}

// servesLaterStep reports whether the object is a hook for a test, an upgrade or the like.
func servesLaterStep(object yamlfile.Object) bool {
	events, isHook := object.GetAnnotations()["helm.sh/hook"]
	return isHook && !strings.Contains(events, "-install")
}
