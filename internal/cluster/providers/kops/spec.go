package kops

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

const (
	specAPIVersion = "handsoff/v1"
	specKind       = "KopsCluster"

	aws = "aws"
	gce = "gce"
)

// zoneShapes has each cloud's way to name a zone.
var zoneShapes = map[string]struct {
	pattern *regexp.Regexp
	example string
}{
	aws: {regexp.MustCompile(`^[a-z][a-z0-9-]*-\d+[a-z]$`), "us-east-2a"},
	gce: {regexp.MustCompile(`^[a-z][a-z0-9-]*\d-[a-z]$`), "us-central1-b"},
}

// spec is the user's file. docs/kops.md describes its keys.
type spec struct {
	APIVersion  string     `json:"apiVersion"`
	Kind        string     `json:"kind"`
	Cloud       string     `json:"cloud"`
	Zones       []string   `json:"zones"`
	Version     release    `json:"version"`
	Releases    []release  `json:"releases"`
	StateStore  stateStore `json:"stateStore"`
	Project     project    `json:"project"`
	AdminAccess []origin   `json:"adminAccess"`
	DNSZone     string     `json:"dnsZone"`
	SSHUser     string     `json:"sshUser"`
	Flags       []flag     `json:"flags"`
	Validation  struct {
		Passes   int             `json:"passes"`
		Interval policy.Duration `json:"interval"`
	} `json:"validation"`
	Timeouts timeouts `json:"timeouts"`

	positions yamlfile.Positions
}

type timeouts struct {
	Create   policy.Duration `json:"create"`
	Validate policy.Duration `json:"validate"`
	Dump     policy.Duration `json:"dump"`
	Delete   policy.Duration `json:"delete"`
	Lifetime policy.Duration `json:"lifetime"`
}

func defaultSpec() spec {
	s := spec{APIVersion: specAPIVersion, Kind: specKind, SSHUser: "ubuntu", Timeouts: timeouts{
		Create:   policy.Duration(20 * time.Minute),
		Validate: policy.Duration(20 * time.Minute),
		Dump:     policy.Duration(5 * time.Minute),
		Delete:   policy.Duration(30 * time.Minute),
		Lifetime: policy.Duration(4 * time.Hour),
	}}
	s.Validation.Passes, s.Validation.Interval = 10, policy.Duration(10*time.Second)
	return s
}

// Check finds the mistakes in a spec. It reads that file alone: what the environment must add is checked by Up.
func Check(config string) error {
	_, err := loadSpec(config)
	return err
}

func loadSpec(path string) (spec, error) {
	s := defaultSpec()
	documents, err := yamlfile.Documents(path)
	if err != nil {
		return s, err
	}
	if len(documents) == 0 {
		return s, yamlfile.Position{File: path}.Errorf("the file is empty; a kops spec needs cloud and zones")
	}
	s.positions, err = yamlfile.Decode(path, documents[0], &s)
	// Another kind of file has unknown keys too, but its kind is the better thing to say.
	switch {
	case s.APIVersion != specAPIVersion || s.Kind != specKind:
		return s, s.errorf("apiVersion", "expected %s and kind %s, found %s and kind %s; a manifest of kops or kind cannot stand here",
			specAPIVersion, specKind, s.APIVersion, s.Kind)
	case err != nil:
		return s, err
	case len(documents) > 1:
		return s, yamlfile.Position{File: path, Line: documents[1].Line}.Errorf("a kops spec is one document, and a second starts here")
	}
	return s, s.check()
}

func (s spec) check() error {
	shape, known := zoneShapes[s.Cloud]
	switch {
	case s.Cloud == "":
		return s.errorf("cloud", "missing; write %s or %s", aws, gce)
	case !known:
		return s.errorf("cloud", "unknown cloud %q; %s", s.Cloud, yamlfile.Suggest(s.Cloud, []string{aws, gce}))
	case len(s.Zones) == 0:
		return s.errorf("zones", "missing; name at least one, such as %s", shape.example)
	case s.Project != "" && s.Cloud != gce:
		return s.errorf("project", "it is for %s, and the cloud is %s", gce, s.Cloud)
	case s.DNSZone != "" && (len(validation.IsDNS1123Subdomain(s.DNSZone)) > 0 || !strings.Contains(s.DNSZone, ".")):
		return s.errorf("dnsZone", "%q is not a domain in lower case, such as e2e.example.com", s.DNSZone)
	case s.SSHUser == "":
		return s.errorf("sshUser", "it is empty; name the machine image's user")
	case s.Validation.Passes < 1:
		return s.errorf("validation.passes", "expected 1 or more, found %d", s.Validation.Passes)
	case policy.Duration(s.Validation.Passes-1)*s.Validation.Interval >= s.Timeouts.Validate:
		return s.errorf("validation", "%d passes, %s apart, do not fit in timeouts.validate, which is %s",
			s.Validation.Passes, time.Duration(s.Validation.Interval), time.Duration(s.Timeouts.Validate))
	case s.Timeouts.Lifetime <= 2*s.Timeouts.Create+s.Timeouts.Validate:
		return s.errorf("timeouts.lifetime", "%s leaves no time for the checks, as bringing the cluster up may take %s",
			time.Duration(s.Timeouts.Lifetime), time.Duration(2*s.Timeouts.Create+s.Timeouts.Validate))
	}
	for i, zone := range s.Zones {
		if !shape.pattern.MatchString(zone) {
			return s.errorf(indexed("zones", i), "%q is not a zone of %s, such as %s", zone, s.Cloud, shape.example)
		}
	}
	for i, pin := range s.Releases {
		if pin == pin.minor() {
			return s.errorf(indexed("releases", i), "%q is not an exact version, such as %s.3", pin, pin)
		}
		if slices.ContainsFunc(s.Releases[:i], func(earlier release) bool { return earlier.minor() == pin.minor() }) {
			return s.errorf(indexed("releases", i), "there is already a release for %s", pin.minor())
		}
	}
	// An empty item is not decoded, so nothing has checked it yet.
	for key, i := range map[string]int{"flags": slices.Index(s.Flags, ""), "adminAccess": slices.Index(s.AdminAccess, origin{})} {
		if i >= 0 {
			return s.errorf(indexed(key, i), "this item is empty")
		}
	}
	return nil
}

func (s spec) errorf(key, format string, args ...any) error {
	return s.positions.At(key).Errorf("%s: %s", key, fmt.Sprintf(format, args...))
}

func indexed(key string, i int) string { return fmt.Sprintf("%s[%d]", key, i) }

// SpecVersion returns the Kubernetes version that a spec names, or "".
func SpecVersion(config string) string {
	s, _ := loadSpec(config) // Check reports its mistakes.
	return string(s.Version)
}
