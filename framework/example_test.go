package framework_test

import (
	"context"

	"github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
	"github.com/handsoff-e2e/handsoff/framework/writes"
)

// The conformance checks are suites.All(). examples/ownsuite runs them beside one like this.
func ExampleDeclareChecks() {
	leavesSpec := framework.Check{
		ID:   "widgets/leaves-spec",
		Says: "a widget's spec stays as its author wrote it",
		Run: func(ctx context.Context, s *framework.Stage) {
			control := s.CreateControl(ctx)
			written := s.Settle(ctx).Writes(ctx, control)
			Expect(written).NotTo(writes.Include(writes.To("widgets"), writes.Changing("/spec")))
		},
	}

	ginkgo.Describe("conformance", ginkgo.Ordered, ginkgo.ContinueOnFailure, func() {
		artifacts := framework.DeclareChecks(framework.Options{Profile: "handsoff.yaml"}, []framework.Check{leavesSpec})

		ginkgo.It("deletes nothing in the whole run", func() {
			Expect(writes.Read(artifacts)).NotTo(writes.Include(writes.Verb("delete", "deletecollection")))
		})
	})
}
