package ownsuite

import (
	"context"
	"flag"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
	"github.com/handsoff-e2e/handsoff/framework/writes"
	"github.com/handsoff-e2e/handsoff/suites"
)

var options = framework.RegisterFlags(flag.CommandLine, "profile.yaml")

var _ = Describe("conformance", Ordered, ContinueOnFailure, func() {
	artifacts := framework.DeclareChecks(*options, append(suites.All(), onlyHashes))

	It("never replaces a whole ConfigMap", func() {
		Expect(writes.Read(artifacts)).NotTo(writes.Include(writes.Verb("update"), writes.To("configmaps")))
	})
})

var onlyHashes = framework.Check{
	ID:   "stamper/only-hashes",
	Says: "an edit draws small patches that change nothing but hashes",
	Run: func(ctx context.Context, s *framework.Stage) {
		control := s.CreateControl(ctx)
		s.CatchUp(ctx)
		s.Edit(ctx, control)

		patches := s.Settle(ctx).Writes(ctx, control).Where(writes.Verb("patch"))
		Expect(patches).To(writes.All(writes.ChangingOnly("/metadata/annotations/demo~1hash", "/data/hash")))
		Expect(patches).NotTo(writes.Include(writes.LargerThan(1024)))
	},
}
