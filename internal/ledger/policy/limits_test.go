package policy

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestTheDefaultRunLimitGrowsWithThePace(t *testing.T) {
	g := NewWithT(t)
	usual := Policy{Watches: []Watch{{}}}
	g.Expect(usual.DefaultRunLimit(false)).To(Equal(45 * time.Minute))
	g.Expect(usual.DefaultRunLimit(true)).To(Equal(135 * time.Minute))
	longWindow := Policy{Watches: []Watch{{}, {Limits: Limits{Window: Duration(time.Minute)}}}}
	g.Expect(longWindow.DefaultRunLimit(false)).To(Equal(100 * time.Minute))
	longTimeout := Policy{Limits: Limits{Timeout: Duration(10 * time.Minute)}, Watches: []Watch{{}}}
	g.Expect(longTimeout.DefaultRunLimit(false)).To(Equal(5 * time.Hour))
}
