package probe

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// A run has no other kind's sample beside each control, so such a watch would be dead.
func TestASampleWhoseStatusNamesAnotherIsNotServedByItself(t *testing.T) {
	sample := &storedSample{ref: ledger.Ref{Resource: "users", Namespace: "ns", Name: "sample"}, token: "its-own"}
	write := &history.Write{Call: &history.Call{}}
	write.Object, write.Mentions = sample.ref, []string{"its-own", "another"}
	why, _ := (&running{}).stateOf(sample, []*history.Write{write})
	NewWithT(t).Expect(why).To(ContainSubstring("needs as a companion"))
}
