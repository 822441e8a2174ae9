package kops

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
)

func TestWhatTheEnvironmentLacksIsSaidBeforeKopsRuns(t *testing.T) {
	const closed = "cloud: aws\nzones: [us-east-2a]"
	for _, test := range []struct{ spec, variable, want string }{
		{awsSpec, "KOPS_STATE_STORE=", "spec.yaml:1: stateStore: missing; name a bucket here or in $KOPS_STATE_STORE"},
		{awsSpec, "KOPS_STATE_STORE=bucket", "$KOPS_STATE_STORE: expected a bucket's address"},
		{closed, "HANDSOFF_KOPS_ADMIN_ACCESS=", "spec.yaml:1: adminAccess: missing"},
		{closed, "HANDSOFF_KOPS_ADMIN_ACCESS= , ", "spec.yaml:1: adminAccess: missing"},
		{closed, "HANDSOFF_KOPS_ADMIN_ACCESS=/32", `$HANDSOFF_KOPS_ADMIN_ACCESS: "/32" is neither`},
		{gceSpec, "HANDSOFF_KOPS_PROJECT=", "spec.yaml:1: project: missing"},
		{gceSpec, "HANDSOFF_KOPS_PROJECT=--yes", `$HANDSOFF_KOPS_PROJECT: "--yes" is not the id of a project`},
	} {
		b := newStandinBench(t, test.variable)
		r := b.newRun(test.spec)
		err := r.up()
		b.Expect(err).To(MatchError(ContainSubstring(test.want)))
		b.Expect(yamlfile.IsError(err)).To(BeTrue())
		b.Expect([]error{r.Dump(t.Context()), r.Down()}).To(HaveEach(Succeed()))
		b.Expect(b.calls()).To(BeEmpty())
	}
}

func TestAMissingProgramIsNamed(t *testing.T) {
	b := newStandinBench(t, "PATH="+t.TempDir())
	b.Expect(b.newRun(awsSpec).up()).To(MatchError(HavePrefix("the kops provider needs the kops program on PATH")))
}

func TestSettingsReachKops(t *testing.T) {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "198.51.100.9") }))
	defer service.Close()
	const access = "HANDSOFF_KOPS_ADMIN_ACCESS="
	for _, test := range []struct{ spec, version, variable, want, note string }{
		{awsSpec, "", access, "--admin-access=127.0.0.1/32 --ssh-access=127.0.0.1/32 ", ""},
		{awsSpec, "", access + "192.0.2.0/24, 2001:db8::1", "--admin-access=192.0.2.0/24,2001:db8::1/128 ", ""},
		{awsSpec, "", access + service.URL, "--admin-access=198.51.100.9/32 --ssh-access=198.51.100.9/32 ", ""},
		{awsSpec, "", access + "0.0.0.0/0", "--admin-access=0.0.0.0/0 ", "open to the internet"},
		{awsSpec + "version: 1.33.1", "1.34", access, "--kubernetes-version=1.34.3 ", ""},
		{awsSpec, "1.34.1", access, "--kubernetes-version=1.34.1 ", ""},
		{awsSpec + "version: 1.40", "", access, "--kubernetes-version=1.40.0 ", "no entry for 1.40"},
		{awsSpec + "dnsZone: e2e.example.com", "", access, "--dns-zone=e2e.example.com ", ""},
		{awsSpec + "flags: ['--cloud-labels=a=$(b); c']", "", access, " --cloud-labels=a=$(b); c\n", ""},
		{gceSpec + "project: mine", "", "HANDSOFF_KOPS_PROJECT=leased-7", "--project=leased-7 ", ""},
	} {
		b := newStandinBench(t, "STANDIN_KOPS_FAIL=create", test.variable)
		r := b.newRun(test.spec)
		r.Version = test.version
		b.Expect(r.up()).To(MatchError(HavePrefix("kops create failed")))
		b.Expect(b.calls()).To(ContainSubstring(test.want))
		if test.note == "" {
			b.Expect(r.notes).To(BeEmpty())
		} else {
			b.Expect(r.notes).To(ConsistOf(ContainSubstring(test.note)))
		}
	}
}

func TestAnAddressServiceCannotWidenTheAccess(t *testing.T) {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "0.0.0.0/0") }))
	defer service.Close()
	b := newStandinBench(t, "HANDSOFF_KOPS_ADMIN_ACCESS="+service.URL)
	b.Expect(b.newRun(awsSpec).up()).To(MatchError(HaveSuffix(`expected one address, and it answered 200 OK with "0.0.0.0/0"`)))
	b.Expect(b.calls()).To(BeEmpty())
}
