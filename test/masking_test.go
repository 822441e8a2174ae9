package test

import (
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAPasswordThatIsSpreadBeforeItsSecretExistsReachesNoArtifact(t *testing.T) {
	t.Parallel()
	r := prepare(t, scenario{with: "secret-generated"}.profile(), "--only", "scope/created").finish(0)
	r.expectNoArtifactToHold("generated-")
	// The Secret holds the operator's name too.
	r.Expect(r.artifact("ledger.jsonl")).To(And(ContainSubstring(`"manager":"faulty"`), ContainSubstring("-masked")))

	page := r.artifact("report.html")
	r.Expect(exec.Command(filepath.Join(bin, "handsoff"), "report", filepath.Join(r.Dir, "_artifacts")).Run()).To(Succeed())
	r.Expect(r.artifact("report.html")).To(Equal(page), "the saved ledger gives the same page")
}
