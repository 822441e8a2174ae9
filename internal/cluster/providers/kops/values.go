package kops

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// release is a Kubernetes version, such as 1.34 or 1.34.3.
type release string

var releaseShape = regexp.MustCompile(`^(1\.\d+)(\.\d+(-(alpha|beta|rc)\.\d+)?)?$`)

func (r *release) UnmarshalText(text []byte) error {
	if *r = release(strings.TrimPrefix(string(text), "v")); !releaseShape.MatchString(string(*r)) {
		return fmt.Errorf("%q is not a Kubernetes version; write it like 1.34 or 1.34.3", text)
	}
	return nil
}

func (r release) minor() release { return release(releaseShape.ReplaceAllString(string(r), "$1")) }

// stateStore is where kops records its clusters.
type stateStore string

func (s *stateStore) UnmarshalText(text []byte) error {
	location, err := url.Parse(string(text))
	switch {
	case err != nil || location.Scheme == "" || location.Host+location.Path == "":
		return errors.New("expected a bucket's address, such as s3://BUCKET or gs://BUCKET")
	case location.User != nil:
		return errors.New("the address holds a credential, which the reports would show; give that to kops by its own variables")
	}
	*s = stateStore(text)
	return nil
}

// project is the id of a GCE project.
type project string

var projectShape = regexp.MustCompile(`^([a-z0-9.-]+:)?[a-z][a-z0-9-]*[a-z0-9]$`)

func (p *project) UnmarshalText(text []byte) error {
	if *p = project(text); !projectShape.Match(text) {
		return fmt.Errorf("%q is not the id of a project, such as my-project-123", text)
	}
	return nil
}

// flag is a further argument to `kops create cluster`.
type flag string

var (
	flagShape = regexp.MustCompile(`^--([a-z][a-z0-9-]*)(?:=(.*))?$`)
	// metadataField finds a change to the name or the marks, by which the cluster is deleted.
	metadataField = regexp.MustCompile(`(^|,)["\s]*(cluster\.)?metadata\b`)
)

// reserved says, for each flag that the provider depends on, what to do in its place.
var reserved = map[string]string{
	"cloud":              "use the key cloud",
	"zones":              "use the key zones",
	"kubernetes-version": "use the key version",
	"state":              "use the key stateStore",
	"project":            "use the key project",
	"admin-access":       "use the key adminAccess",
	"ssh-access":         "use the key adminAccess",
	"dns":                "use the key dnsZone",
	"dns-zone":           "use the key dnsZone",
	"name":               "each run names its own cluster",
	"ssh-public-key":     "each run makes its own key",
	"config":             "the other kops commands would not read that file",
	"yes":                "the machines are launched in a later step",
	"target":             "the machines are launched in a later step",
	"dry-run":            "it would make no cluster",
	"help":               "it would make no cluster",
}

func (f *flag) UnmarshalText(text []byte) error {
	if strings.ContainsAny(string(text), "\r\n") {
		return errors.New("kops silently cuts a value at its first line break; give a file's content in base64")
	}
	parts := flagShape.FindStringSubmatch(string(text))
	if parts == nil {
		return fmt.Errorf("%q is not one flag; write it like --node-count=2", text)
	}
	name, value := parts[1], parts[2]
	if advice, is := reserved[name]; is {
		return fmt.Errorf("--%s is not allowed here: %s", name, advice)
	}
	if (name == "set" || name == "unset" || name == "override") && metadataField.MatchString(value) {
		return errors.New("the cluster's metadata cannot be changed: its name and annotations say which run may delete it")
	}
	*f = flag(text)
	return nil
}
