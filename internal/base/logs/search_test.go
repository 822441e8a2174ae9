package logs

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
)

func TestASearchSeesAWordWrittenInPiecesInThePartOfAFloodThatIsDropped(t *testing.T) {
	log, flood := NewSet(&redact.Secrets{}).Open("op"), strings.Repeat(strings.Repeat("x", 1023)+"\n", 8192)
	var lines []int
	log.Search(func(text []byte) string {
		return map[bool]string{true: "plain"}[bytes.Contains(text, []byte("needle"))]
	}, func(line int, _ string) { lines = append(lines, line) })
	for _, piece := range []string{flood, "a nee", "dle\n", "needle again\n", flood} {
		fmt.Fprint(log, piece)
	}
	NewWithT(t).Expect(lines).To(Equal([]int{8193}))
	NewWithT(t).Expect(bytes.Contains(log.masked(), []byte("needle"))).To(BeFalse())
}
