package judge_test

import (
	"os"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/judge"
)

// The actions under suites/ are held to the same rows, so a check cannot have one without the other.
func TestEveryDocumentedCheckHasARule(t *testing.T) {
	g := NewWithT(t)
	page, err := os.ReadFile("../../docs/checks.md")
	g.Expect(err).To(Succeed())

	var documented []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z]+/[a-z-]+)` \\|").FindAllSubmatch(page, -1) {
		documented = append(documented, string(row[1]))
	}
	g.Expect(judge.BuiltInChecks()).To(Equal(documented))
}
