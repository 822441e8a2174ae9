package profile

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestOnlyTheWholeRunHasARunLimit(t *testing.T) {
	g := NewWithT(t)
	whole, ofWatch := minimal+"limits: {run: 2h, edits: 7}", minimal+"    limits: {run: 2h}"
	g.Expect(load(t, whole)).To(And(HaveField("RunLimit", 2*time.Hour), HaveField("Policy.Limits.Edits", 7)))
	g.Expect(checkBySchema(whole)).To(Succeed())
	g.Expect(load(t, ofWatch)).Error().To(MatchError(ContainSubstring(`unknown key "run"`)))
	g.Expect(checkBySchema(ofWatch)).NotTo(Succeed())
}
