package objectdiff

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/gomega"
)

// object has so many keys, of which every nth is changed.
func object(keys, nth int) json.RawMessage {
	fields := map[string]bool{}
	for i := range keys {
		fields[fmt.Sprintf("k%05d", i)] = nth > 0 && i%nth == nth/2
	}
	text, _ := json.Marshal(fields)
	return text
}

func TestBetween(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Between(object(20, 0), object(20, 10))).To(Equal([]Line{
		{Same, "k00003: false"}, {Same, "k00004: false"}, {Removed, "k00005: false"}, {Added, "k00005: true"}, {Same, "k00006: false"}, {Same, "k00007: false"},
		{Omitted, "…"},
		{Same, "k00013: false"}, {Same, "k00014: false"}, {Removed, "k00015: false"}, {Added, "k00015: true"}, {Same, "k00016: false"}, {Same, "k00017: false"},
	}))
	g.Expect(Between(nil, object(1, 0))).To(Equal([]Line{{Added, "k00000: false"}}))
	g.Expect(Between(object(1, 0), nil)).To(Equal([]Line{{Removed, "k00000: false"}}))
	g.Expect(Between([]byte(`{"metadata":{"resourceVersion":"1"}}`), []byte(`{"metadata":{"resourceVersion":"2"}}`))).To(BeNil())
	g.Expect(Between(nil, []byte("{\"a\":\"\x7f\"}"))).To(ContainElement(Line{Added, " \"a\": \"\x7f\""}))
}

func TestALargeObjectGivesAShortDiff(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Between(object(4000, 0), object(4000, 2000))).To(Equal([]Line{
		{Removed, "k01000: false"}, {Removed, "k03000: false"}, {Added, "k01000: true"}, {Added, "k03000: true"},
	}))
	lines := Between(object(4000, 0), object(4000, 2))
	g.Expect(lines[maxLines:]).To(Equal([]Line{{Omitted, "… 3,940 more lines"}}))

	long := Between(nil, []byte(`{"key":"`+strings.Repeat("é", 100_000)+`end"}`))[0].Text
	g.Expect(long).To(And(HavePrefix("key: éé"), ContainSubstring("more bytes"), HaveSuffix("éend"), Satisfy(utf8.ValidString)))
	g.Expect(len(long)).To(BeNumerically("<", 2*maxWidth))
}
