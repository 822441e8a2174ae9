package framework

import (
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"

	"github.com/onsi/ginkgo/v2"
)

func (c Check) specText() string { return c.ID + ": " + c.Says }

func (c Check) label() ginkgo.Labels { return ginkgo.Label(ledger.FamilyOf(c.ID)) }

func (c Check) priority() int {
	if c.Long {
		return 1
	}
	return 0
}

func (s *suite) declareSpec(check Check) {
	ginkgo.It(check.specText(), check.label(), ginkgo.SpecPriority(check.priority()), func(ctx ginkgo.SpecContext) {
		var failure, skipReason string
		var err error
		catchingFailures(func() { failure, skipReason, err = check.act(ctx, s.client) })
		switch {
		case failure != "":
			ginkgo.Fail(failure)
		case err != nil:
			ginkgo.Fail("error: " + err.Error())
		case skipReason != "":
			ginkgo.Skip(skipReason)
		}
	})
}
