package kops

import (
	"cmp"
	"context"
	"encoding"
	"fmt"
	"os"
	"os/exec"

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

// settings is what the spec, the environment and the profile decide together.
type settings struct {
	program     string
	stateStore  stateStore
	project     project
	version     release
	adminAccess []string
	job         string
}

func (c *Cluster) settle(ctx context.Context) (s settings, err error) {
	s.stateStore, s.project = c.spec.StateStore, c.spec.Project
	if err := override(&s.stateStore, stateStoreVariable); err != nil {
		return s, err
	}
	if s.stateStore == "" {
		return s, c.spec.errorf("stateStore", "missing; name a bucket here or in $%s", stateStoreVariable)
	}
	if c.spec.Cloud == gce {
		if err := override(&s.project, projectVariable); err != nil {
			return s, err
		}
		// kops would take gcloud's default project, which nobody chose for this.
		if s.project == "" {
			return s, c.spec.errorf("project", "missing; name one here or in $%s", projectVariable)
		}
	}
	origins := originList(c.spec.AdminAccess)
	if err := override(&origins, adminAccessVariable); err != nil {
		return s, err
	}
	if len(origins) == 0 {
		return s, c.spec.errorf("adminAccess", "missing; name the addresses that may reach the API server and SSH, "+
			"such as 203.0.113.7/32, here or in $%s", adminAccessVariable)
	}
	if s.version, err = c.chooseVersion(); err != nil {
		return s, err
	}
	if s.program, err = exec.LookPath("kops"); err != nil {
		return s, fmt.Errorf("the kops provider needs the kops program on PATH: %w", err)
	}
	s.job = identifyJob(c.spec.Cloud, s.project)
	s.adminAccess, err = c.resolveOrigins(ctx, origins)
	return s, err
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
