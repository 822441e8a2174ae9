package profile

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/cluster/binaries"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/existing"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/kind"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/kops"
)

// The providers.
const (
	Local    = "local"
	Kind     = "kind"
	Kops     = "kops"
	Existing = "existing"
)

var (
	providers = []string{Local, Kind, Kops, Existing}
	// KubernetesVersion matches such as 1.34 and 1.34.3.
	KubernetesVersion = regexp.MustCompile(`^1\.\d+(\.\d+)?$`)
	controllerName    = regexp.MustCompile(`^-?[a-z][a-z-]*$`)
)

// usedBy lists the providers that heed each key that not all of them do.
var usedBy = map[string][]string{
	"config": {Kind, Kops}, "image": {Kind}, "reuse": {Kind}, "kubeconfig": {Existing}, "context": {Existing},
	"registry": {Existing, Kops}, "recorderImage": {Kind, Kops, Existing}, "controllers": {Local}, "node": {Local},
}

func (c *Cluster) settings() map[string]*string {
	return map[string]*string{
		"provider": &c.Provider, "version": &c.Version, "config": &c.Config, "image": &c.Image, "reuse": &c.Reuse,
		"kubeconfig": &c.Kubeconfig, "context": &c.Context, "registry": &c.Registry, "recorderImage": &c.RecorderImage,
		"node": &c.Node,
	}
}

func (l *loader) loadCluster() error {
	c := &l.Cluster
	*c = l.spec.Cluster
	for _, path := range []*string{&c.Config, &c.Kubeconfig} {
		if *path != "" {
			*path = l.resolve(*path)
		}
	}
	if err := l.chooseProvider(); err != nil {
		return err
	}
	for _, each := range l.options.Overrides.table() {
		if *each.value != "" {
			*c.settings()[each.key] = *each.value
		}
	}
	c.Version = strings.TrimPrefix(c.Version, "v")

	// Ignoring a key would let the user believe that another cluster was tested.
	for _, key := range slices.Sorted(maps.Keys(usedBy)) {
		value, isText := c.settings()[key]
		if given := isText && *value != "" || !isText && len(c.Controllers) > 0; given && !slices.Contains(usedBy[key], c.Provider) {
			return l.blameSetting(key, "it is for `provider: %s`, and the provider is %s", usedBy[key][0], c.Provider)
		}
	}
	if err := l.chooseNode(); err != nil {
		return err
	}
	return l.checkCluster()
}

// chooseProvider also drops what the profile says about a cluster that the command line replaces.
func (l *loader) chooseProvider() error {
	c, given := &l.Cluster, l.options.Overrides
	if c.Provider == "" {
		c.Provider = Local
		if l.spec.Operator.inCluster() || l.spec.Operator.earlierRunsInPods() || slices.ContainsFunc(l.spec.Neighbours, operatorSpec.inCluster) {
			c.Provider = Kind
		}
	}
	chosen := given.Provider
	switch {
	case chosen != "":
	case given.Kubeconfig != "":
		chosen = Existing
	case given.Reuse != "":
		chosen = Kind
	default:
		chosen = c.Provider
	}
	if !slices.Contains(providers, chosen) {
		return l.blameSetting("provider", "unknown provider %q; %s", chosen, yamlfile.Suggest(chosen, providers))
	}
	if chosen != c.Provider {
		for key, value := range c.settings() {
			if heeding, limited := usedBy[key]; limited && !slices.Contains(heeding, chosen) {
				*value = ""
			}
		}
		c.Provider, c.Config, c.Controllers = chosen, "", nil
	}
	if given.Kubeconfig != "" {
		// The profile's context is one of another file.
		c.Context = ""
	}
	return nil
}

func (l *loader) checkCluster() error {
	c := l.Cluster
	for i, name := range c.Controllers {
		if !controllerName.MatchString(name) {
			return l.errorf(indexed("cluster.controllers", i), "%q is not the name of a controller, such as deployment, or -deployment to leave it out", name)
		}
	}
	for key, image := range map[string]string{"image": c.Image, "recorderImage": c.RecorderImage} {
		if _, err := name.ParseReference(image); image != "" && err != nil {
			return l.blameSetting(key, "%q cannot be the name of an image", image)
		}
	}
	if _, err := name.NewRepository(strings.TrimSuffix(c.Registry, "/") + "/image"); c.Registry != "" && err != nil || strings.Contains(c.Registry, "//") {
		return l.blameSetting("registry", "%q is not a registry's host with an optional path, such as registry.example/team", c.Registry)
	}
	switch {
	case c.Version != "" && !KubernetesVersion.MatchString(c.Version):
		return l.blameSetting("version", "%q is not a Kubernetes version; write it like 1.34 or 1.34.1", c.Version)
	case c.Provider == Existing && c.Kubeconfig == "":
		return l.blameSetting("provider", "name the cluster's kubeconfig, with --kubeconfig or `cluster.kubeconfig`; handsoff never uses your current one unasked")
	case c.Provider == Existing:
		_, _, err := existing.Load(c.Kubeconfig, c.Context)
		return err
	case c.Provider == Kops && c.Config == "":
		return l.blameSetting("provider", "name the cluster's spec, with --cluster-config or `cluster.config`")
	case c.Provider == Kops:
		return kops.Check(c.Config)
	case c.Config != "":
		_, err := kind.ReadConfig(c.Config)
		return err
	}
	return nil
}

// expectedVersion is the version that the cluster will run, as far as that is known before it is there.
func (l *loader) expectedVersion() string {
	c := l.Cluster
	switch c.Provider {
	case Kind:
		planned := kind.Cluster{Config: c.Config, Image: c.Image, Version: c.Version, Reuse: c.Reuse}
		return cmp.Or(planned.ExpectedVersion(), c.Version, binaries.DefaultVersion)
	case Kops:
		return cmp.Or(c.Version, kops.SpecVersion(c.Config), binaries.DefaultVersion)
	}
	return cmp.Or(c.Version, binaries.DefaultVersion)
}

// checkPlacement sees to it that an operator in a pod has nodes, and its recorder an image.
func (l *loader) checkPlacement() error {
	for _, operator := range l.Programs() {
		switch c := l.Cluster; {
		case !operator.InCluster():
		case c.Provider == Local:
			return operator.Position.Errorf("this operator runs in a pod, and the local cluster runs no container; use the kind provider, or add a `command`")
		case c.Provider != Kind && c.Registry == "" && c.RecorderImage == "":
			return operator.Position.Errorf("this operator runs in a pod, so the recorder must too; " +
				"name a registry for its image, with --registry or `cluster.registry`")
		}
	}
	return nil
}

// blameSetting names the command line where that overrode the profile.
func (l *loader) blameSetting(key, format string, args ...any) error {
	for _, each := range l.options.Overrides.table() {
		if each.key == key && *each.value != "" {
			return yamlfile.CommandLine.Errorf("--%s: %s", each.flag, fmt.Sprintf(format, args...))
		}
	}
	return l.errorf("cluster."+key, format, args...)
}
