package docs_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/docs"
	"github.com/handsoff-e2e/handsoff/internal/judge"
)

func TestEachCheckHasItsFix(t *testing.T) {
	g := NewWithT(t)
	for _, check := range judge.BuiltInChecks() {
		g.Expect(docs.Fix(check)).NotTo(BeEmpty(), check)
	}
	g.Expect(docs.Fix("scope/children")).To(Equal("test the filter in `Reconcile`"))
	g.Expect(docs.Fix("scope")).To(BeEmpty(), "that row is kopf's")
}
