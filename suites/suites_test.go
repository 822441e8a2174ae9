package suites

import (
	"os"
	"testing"

	. "github.com/onsi/gomega"
)

func TestEveryCheckIsDocumentedUnderAnIDOfItsOwn(t *testing.T) {
	g := NewWithT(t)
	page, err := os.ReadFile("../docs/checks.md")
	g.Expect(err).To(Succeed())

	var ids []string
	for _, check := range All() {
		g.Expect(ids).NotTo(ContainElement(check.ID))
		g.Expect(string(page)).To(ContainSubstring("| `" + check.ID + "` |"))
		ids = append(ids, check.ID)
	}
}
