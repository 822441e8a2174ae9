package runner

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
)

func TestAFailureLastsOnlyUntilAReviewFindsNone(t *testing.T) {
	g, secrets := NewWithT(t), &redact.Secrets{}
	r := &reviewer{journal: newJournal(), secrets: secrets}
	r.failed.Store(true)

	r.report()
	g.Expect(r.hasFailed()).To(BeFalse())
}
