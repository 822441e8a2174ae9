package policy

import (
	"strings"
	"testing"
	"time"

	"github.com/dustin/go-humanize"
	. "github.com/onsi/gomega"
)

var (
	sizes = map[string]Bytes{
		"32KiB": 32768, "32Ki": 32768, "32 KiB": 32768, "32768": 32768, "32768 B": 32768, "1.5Mi": 1572864, "32kB": 32000, "010": 10,
	}
	wrongSizes = map[string]string{
		"32KB": "ambiguous; write 32Ki", "32 K": "ambiguous", "2000Gi": "above 1Ti", "99999999999999999999": "above 1Ti",
		"0": "not a size", "-1": "not a size", "500m": "not a size", "5n": "not a size", "32.768": "not a size", "32,768": "not a size",
		"3 2": "not a size", "1e999999999": "not a size", "": "not a size",
	}
	durations      = map[string]time.Duration{"5s": 5 * time.Second, "5 s": 5 * time.Second, "1m30s": 90 * time.Second, ".5s": 500 * time.Millisecond}
	wrongDurations = map[string]string{
		"5": "5 has no unit; write 5s", "0.5": "write 0.5s", "0": "not a duration", "0s": "not a duration", "-1s": "not a duration",
		"inf": "not a duration", "1 0s": "not a duration", "5min": "not a duration", "9999999h": "not a duration",
	}
)

func TestASizeHasSeveralSpellings(t *testing.T) {
	g := NewWithT(t)
	var size Bytes
	for text, want := range sizes {
		g.Expect(size.UnmarshalText([]byte(text))).To(Succeed())
		g.Expect(size).To(Equal(want), text)
	}
	for text, message := range wrongSizes {
		g.Expect(size.UnmarshalText([]byte(text))).To(MatchError(ContainSubstring(message)), text)
	}
}

func TestADurationNeedsItsUnit(t *testing.T) {
	g := NewWithT(t)
	var duration Duration
	for text, want := range durations {
		g.Expect(duration.UnmarshalText([]byte(text))).To(Succeed())
		g.Expect(duration).To(BeEquivalentTo(want), text)
	}
	for text, message := range wrongDurations {
		g.Expect(duration.UnmarshalText([]byte(text))).To(MatchError(ContainSubstring(message)), text)
	}
}

func addKeys[V any](f *testing.F, cases map[string]V) {
	for text := range cases {
		f.Add(text)
	}
}

// A size is what another parser reads, but for rounding, and comes back from the ledger unchanged.
func FuzzBytes(f *testing.F) {
	addKeys(f, sizes)
	addKeys(f, wrongSizes)
	f.Fuzz(func(t *testing.T, text string) {
		var size, again Bytes
		if size.UnmarshalText([]byte(text)) != nil {
			return
		}
		g := NewWithT(t)
		g.Expect(size).To(BeNumerically(">", 0))
		g.Expect(humanize.ParseBytes(strings.ReplaceAll(text, " ", ""))).To(WithTransform(func(n uint64) Bytes { return Bytes(n) }, BeNumerically("~", size, 1)))
		written, _ := size.MarshalText()
		g.Expect(again.UnmarshalText(written)).To(Succeed())
		g.Expect(again).To(Equal(size))
	})
}

// A duration is above zero, never a bare number, and comes back from the ledger unchanged.
func FuzzDuration(f *testing.F) {
	addKeys(f, durations)
	addKeys(f, wrongDurations)
	f.Fuzz(func(t *testing.T, text string) {
		var duration, again Duration
		if duration.UnmarshalText([]byte(text)) != nil {
			return
		}
		g := NewWithT(t)
		g.Expect(duration).To(BeNumerically(">", 0))
		g.Expect(text).To(MatchRegexp(`[smh] ?$`))
		written, _ := duration.MarshalText()
		g.Expect(again.UnmarshalText(written)).To(Succeed())
		g.Expect(again).To(Equal(duration))
	})
}
