package kops

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
)

const shippedSpecs = "../../../../kubetest-config/kops/"

func TestTheShippedSpecsAreValid(t *testing.T) {
	for _, path := range []string{shippedSpecs + "aws.yaml", shippedSpecs + "gce.yaml", "standin/spec.yaml"} {
		NewWithT(t).Expect(Check(path)).To(Succeed())
	}
}

func TestAMistakeIsNamedWithItsLine(t *testing.T) {
	const base = "cloud: aws\nzones: [us-east-2a]\n"
	for spec, want := range map[string]string{
		"":                                ": the file is empty",
		"zones: [us-east-2a]":             ":1: cloud: missing",
		"cloud: gcp":                      `:1: cloud: unknown cloud "gcp"; did you mean "gce"?`,
		"cloud: aws":                      ":1: zones: missing",
		"cloud: aws\nzones:\n- us-east-2": `:3: zones[0]: "us-east-2" is not a zone of aws`,
		"cloud: gce\nzones: [us-east-2a]": `:2: zones[0]: "us-east-2a" is not a zone of gce`,
		"apiVersion: kops.k8s.io/v1alpha2\nkind: Cluster\nspec: {}": ":1: apiVersion: expected handsoff/v1 and kind KopsCluster",
		base + "---\ncloud: gce":                                    ":4: a kops spec is one document",
		base + "adminAcess: []":                                     `:3: unknown key "adminAcess"; did you mean "adminAccess"?`,
		base + "adminAccess: [office]":                              `:3: adminAccess[0]: "office" is neither a range`,
		base + "adminAccess: [203.0.113.7/2]":                       ":3: adminAccess[0]: 203.0.113.7/2 is ambiguous",
		base + "adminAccess: ['http://ip.example.com']":             ":3: adminAccess[0]: http://ip.example.com must use https",
		base + "adminAccess: [null]":                                ":3: adminAccess[0]: this item is empty",
		base + "version: latest":                                    `:3: version: "latest" is not a Kubernetes version`,
		base + "releases: [1.30]":                                   `:3: releases[0]: "1.30" is not an exact version`,
		base + "releases: [1.34.1, 1.34.2]":                         ":3: releases[1]: there is already a release for 1.34",
		base + "project: mine":                                      ":3: project: it is for gce",
		base + "stateStore: bucket":                                 ":3: stateStore: expected a bucket's address",
		base + "stateStore: s3://key:secret@bucket":                 ":3: stateStore: the address holds a credential",
		base + "dnsZone: Example":                                   `:3: dnsZone: "Example" is not a domain`,
		base + "flags: [--node-count 2]":                            `:3: flags[0]: "--node-count 2" is not one flag`,
		base + "flags: [-y]":                                        `:3: flags[0]: "-y" is not one flag`,
		base + "flags: [--ssh-access=0.0.0.0/0]":                    ":3: flags[0]: --ssh-access is not allowed here: use the key adminAccess",
		base + "flags: [--name=prod.example.com]":                   ":3: flags[0]: --name is not allowed here",
		base + "flags: ['--set=spec.a=b,metadata.name=prod']":       ":3: flags[0]: the cluster's metadata cannot be changed",
		base + `flags: ["--set=spec.a=b\nc"]`:                       ":3: flags[0]: kops silently cuts a value",
		base + "validation: {passes: 0}":                            ":3: validation.passes: expected 1 or more",
		base + "validation: {interval: 10m}":                        ":3: validation: 10 passes, 10m0s apart, do not fit",
		base + "timeouts: {lifetime: 30m}":                          ":3: timeouts.lifetime: 30m0s leaves no time",
		base + "timeouts: {delete: 30}":                             ":3: timeouts.delete: 30 has no unit",
	} {
		g, path := NewWithT(t), writeSpec(t, spec)
		err := Check(path)
		g.Expect(err).To(MatchError(HavePrefix(path+want)), spec)
		g.Expect(yamlfile.IsError(err)).To(BeTrue())
	}
	missing := filepath.Join(t.TempDir(), "missing.yaml")
	NewWithT(t).Expect(Check(missing)).To(MatchError(missing + ": no such file or directory"))
}
