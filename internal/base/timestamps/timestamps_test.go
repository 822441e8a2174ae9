package timestamps

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestATimeIsMaskedAndAHashIsNot(t *testing.T) {
	g, now := NewWithT(t), time.Now()
	for _, stamp := range []string{
		now.Format(time.RFC3339Nano), now.UTC().String(), now.Format(time.TimeOnly), fmt.Sprint(now.Unix()), fmt.Sprint(now.UnixMilli()),
		fmt.Sprint(now.UnixNano()), fmt.Sprint(float64(now.Unix()) + 0.25), fmt.Sprintf("%.3f", float64(now.Unix())),
	} {
		g.Expect(Mask("at " + stamp + ";")).To(Equal("at TIME;"))
	}
	for _, hash := range []string{"1534567890", "2934567890", "web-1634567890", "1634567890123"} {
		g.Expect(Mask(hash)).To(Equal(hash))
	}
}
