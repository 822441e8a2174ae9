package kops

import (
	"cmp"
	"encoding"
	"fmt"
	"os"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/cluster/binaries"
)

// Each of the first three variables overrides a key of the spec.
const (
	stateStoreVariable  = "KOPS_STATE_STORE"
	adminAccessVariable = "HANDSOFF_KOPS_ADMIN_ACCESS"
	projectVariable     = "HANDSOFF_KOPS_PROJECT"
	jobVariable         = "JOB_NAME"
)

// completeSpec lets the environment and the profile override the spec, and says what all three leave out.
func (c *Cluster) completeSpec() error {
	s := &c.spec
	err := cmp.Or(override(&s.StateStore, stateStoreVariable), override((*originList)(&s.AdminAccess), adminAccessVariable))
	if s.Cloud == gce {
		err = cmp.Or(err, override(&s.Project, projectVariable))
	}
	switch {
	case err != nil:
		return err
	case s.StateStore == "":
		return s.errorf("stateStore", "missing; name a bucket here or in $%s", stateStoreVariable)
	case s.Cloud == gce && s.Project == "":
		// kops would take gcloud's default project, which nobody chose for this.
		return s.errorf("project", "missing; name one here or in $%s", projectVariable)
	case len(s.AdminAccess) == 0:
		return s.errorf("adminAccess", "missing; name the addresses that may reach the API server and SSH, "+
			"such as 203.0.113.7/32, here or in $%s", adminAccessVariable)
	}
	s.Version, err = c.chooseVersion()
	return err
}

func override(value encoding.TextUnmarshaler, variable string) error {
	if text := os.Getenv(variable); text != "" {
		if err := value.UnmarshalText([]byte(text)); err != nil {
			return yamlfile.Position{File: "$" + variable}.Errorf("%v", err)
		}
	}
	return nil
}

// chooseVersion returns an exact version, as kops does not look for a minor version's newest release.
func (c *Cluster) chooseVersion() (release, error) {
	var wanted release
	if err := wanted.UnmarshalText([]byte(cmp.Or(c.Version, string(c.spec.Version), binaries.DefaultVersion))); err != nil {
		return "", yamlfile.Position{File: "cluster.version"}.Errorf("%v", err)
	}
	if wanted != wanted.minor() {
		return wanted, nil
	}
	for _, pin := range c.spec.Releases {
		if pin.minor() == wanted {
			return pin, nil
		}
	}
	c.host.Note(fmt.Sprintf("%s has no entry for %s under releases, so the cluster runs %[2]s.0", c.Config, wanted))
	return wanted + ".0", nil
}
