package test

import (
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAPasswordThatIsSpreadBeforeItsSecretExistsReachesNoArtifact(t *testing.T) {
	t.Parallel()
	r := prepare(t, scenario{with: "secret-generated"}.profile(), "--only", "scope/created").finish(1)
	r.expectNoArtifactToHold("generated-")
	// The Secret holds the operator's name too.
	r.Expect(r.artifact("ledger.jsonl")).To(And(ContainSubstring(`"manager":"faulty"`), ContainSubstring("-masked")))

	page := r.artifact("report.html")
	r.Expect(exec.Command(filepath.Join(bin, "handsoff"), "report", filepath.Join(r.Dir, "_artifacts")).Run()).To(MatchError("exit status 1"))
	r.Expect(r.artifact("report.html")).To(Equal(page), "the saved ledger gives the same page")
}

func TestAPasswordFromInsideASecretsJSONReachesNoArtifactAsAKey(t *testing.T) {
	t.Parallel()
	leaky := scenario{with: "secret-in-keys"}.profile()
	first := prepare(t, leaky, "--only=secret", "--verbose").finish(1)
	first.expectNoArtifactToHold("generated-")
	first.Expect(first.output.String()).NotTo(ContainSubstring("generated-"))
	first.Expect(first.verbose(1)).NotTo(ContainSubstring("generated-"))
	first.Expect(first.report.with("fail")).To(ConsistOf("secret/writes", "secret/logs"))
	first.Expect(first.artifact("logs/faulty.log")).To(MatchRegexp(`connecting to \S+\.db\.example:5432`))

	// The next run has other passwords, and the same causes.
	prepare(t, leaky, "--only=secret", "--baseline", first.artifactPath("report.json")).finish(0)
}

func TestAHostAndAPortFromInsideASecretsJSONMayBePassedOn(t *testing.T) {
	t.Parallel()
	r := prepare(t, scenario{with: "secret-kept-in-json"}.profile(), "--only=secret").finish(0)
	r.Expect(r.report.with("pass")).To(ConsistOf("secret/writes", "secret/logs"))
}
