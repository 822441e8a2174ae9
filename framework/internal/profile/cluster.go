package profile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/framework/internal/yamlfile"
)

// Local is the provider that needs no container engine.
const Local = "local"

var (
	providers         = []string{Local, "kind", "kops", "existing"}
	kubernetesVersion = regexp.MustCompile(`^1\.\d+(\.\d+)?$`)
	controllerName    = regexp.MustCompile(`^[a-z][a-z-]*$`)
)

func (l *loader) loadCluster() error {
	c := l.spec.Cluster
	c.Provider = cmp.Or(l.options.Provider, c.Provider, Local)
	c.Version = strings.TrimPrefix(cmp.Or(l.options.Version, c.Version), "v")
	l.Cluster = c

	switch {
	case !slices.Contains(providers, c.Provider):
		return l.blameSetting("provider", l.options.Provider, fmt.Sprintf("unknown provider %q; %s", c.Provider, yamlfile.Suggest(c.Provider, providers)))
	case c.Provider != Local:
		return l.blameSetting("provider", l.options.Provider, fmt.Sprintf("this version of handsoff has no %s provider; use local", c.Provider))
	case c.Version != "" && !kubernetesVersion.MatchString(c.Version):
		return l.blameSetting("version", l.options.Version, fmt.Sprintf("%q is not a Kubernetes version; write it like 1.34 or 1.34.3", c.Version))
	}
	for i, name := range c.Controllers {
		if !controllerName.MatchString(name) {
			return l.errorf(indexed("cluster.controllers", i), "%q is not the name of a controller, such as deployment", name)
		}
	}
	// Ignoring a kubeconfig would let the user believe that their cluster was tested.
	if c.Kubeconfig != "" && l.options.Provider == "" {
		return l.errorf("cluster.kubeconfig", "it is for `provider: existing`, and the provider is %s", c.Provider)
	}
	return nil
}

// blameSetting names the command line where that overrode the profile.
func (l *loader) blameSetting(key, override, cause string) error {
	if override != "" {
		return yamlfile.Position{File: "command line"}.Errorf("%s", cause)
	}
	return l.errorf("cluster."+key, "%s", cause)
}
