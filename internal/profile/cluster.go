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

func (l *loader) loadCluster() {
	c := &l.Cluster
	*c = l.spec.Cluster
	for _, path := range []*string{&c.Config, &c.Kubeconfig} {
		if *path != "" {
			*path = l.resolve(*path)
		}
	}
	l.chooseProvider()
	for _, each := range l.options.Overrides.table() {
		setting := c.settings()[each.key]
		*setting = cmp.Or(*each.value, *setting)
	}
	c.Version = strings.TrimPrefix(c.Version, "v")
	if c.Provider == Local {
		c.Node = cmp.Or(c.Node, SimulatedNode)
	}
	l.checkSettings()
	if l.mistake == nil {
		l.checkClusterFile()
	}
}

// chooseProvider also drops what the profile says about a cluster that the command line replaces.
func (l *loader) chooseProvider() {
	c, given := &l.Cluster, l.options.Overrides
	if c.Provider == "" {
		c.Provider = Local
		if l.spec.Operator.inCluster() || l.spec.Operator.earlierRunsInPods() || slices.ContainsFunc(l.spec.Neighbours, operatorSpec.inCluster) {
			c.Provider = Kind
		}
	}
	chosen := c.Provider
	switch {
	case given.Provider != "":
		chosen = given.Provider
	case given.Kubeconfig != "":
		chosen = Existing
	case given.Reuse != "":
		chosen = Kind
	}
	if !slices.Contains(providers, chosen) {
		l.refuseSetting("provider", "unknown provider %q; %s", chosen, yamlfile.Suggest(chosen, providers))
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
}

func (l *loader) checkSettings() {
	c := l.Cluster
	// Ignoring a key would let the user believe that another cluster was tested.
	for _, key := range slices.Sorted(maps.Keys(usedBy)) {
		value, isText := c.settings()[key]
		if given := isText && *value != "" || !isText && len(c.Controllers) > 0; given && !slices.Contains(usedBy[key], c.Provider) {
			l.refuseSetting(key, "it is for `provider: %s`, and the provider is %s", usedBy[key][0], c.Provider)
		}
	}
	l.checkChoice("cluster.node", cmp.Or(c.Node, NoNode), "a kind of node", []string{SimulatedNode, NoNode})
	for key, name := range items("cluster.controllers", c.Controllers) {
		if !controllerName.MatchString(name) {
			l.refuse(key, "%q is not the name of a controller, such as deployment, or -deployment to leave it out", name)
		}
	}
	for key, image := range map[string]string{"image": c.Image, "recorderImage": c.RecorderImage} {
		if _, err := name.ParseReference(image); image != "" && err != nil {
			l.refuseSetting(key, "%q cannot be the name of an image", image)
		}
	}
	_, err := name.NewRepository(strings.TrimSuffix(c.Registry, "/") + "/image")
	if c.Registry != "" && err != nil || strings.Contains(c.Registry, "//") {
		l.refuseSetting("registry", "%q is not a registry's host with an optional path, such as registry.example/team", c.Registry)
	}
	if c.Version != "" && !KubernetesVersion.MatchString(c.Version) {
		l.refuseSetting("version", "%q is not a Kubernetes version; write it like 1.34 or 1.34.1", c.Version)
	}
}

// checkClusterFile reads the kubeconfig, the kops spec or the kind config.
func (l *loader) checkClusterFile() {
	switch c := l.Cluster; {
	case c.Provider == Existing && c.Kubeconfig == "":
		l.refuseSetting("provider", "name the cluster's kubeconfig, with --kubeconfig or `cluster.kubeconfig`; handsoff never uses your current one unasked")
	case c.Provider == Existing:
		_, _, err := existing.Load(c.Kubeconfig, c.Context)
		l.note(err)
	case c.Provider == Kops && c.Config == "":
		l.refuseSetting("provider", "name the cluster's spec, with --cluster-config or `cluster.config`")
	case c.Provider == Kops:
		l.note(kops.Check(c.Config))
	case c.Config != "":
		_, err := kind.ReadConfig(c.Config)
		l.note(err)
	}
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
func (l *loader) checkPlacement(operator Operator) {
	switch c := l.Cluster; {
	case !operator.InCluster():
	case c.Provider == Local:
		l.note(operator.Position.Errorf("this operator runs in a pod, and the local cluster runs no container; use the kind provider, or add a `command`"))
	case c.Provider != Kind && c.Registry == "" && c.RecorderImage == "":
		l.note(operator.Position.Errorf("this operator runs in a pod, so the recorder must too; " +
			"name a registry for its image, with --registry or `cluster.registry`"))
	}
}

// refuseSetting names the command line where that overrode the profile.
func (l *loader) refuseSetting(key, format string, args ...any) {
	for _, each := range l.options.Overrides.table() {
		if each.key == key && *each.value != "" {
			l.note(yamlfile.CommandLine.Errorf("--%s: %s", each.flag, fmt.Sprintf(format, args...)))
		}
	}
	l.refuse("cluster."+key, format, args...)
}
