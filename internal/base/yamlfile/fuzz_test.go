package yamlfile

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
)

func addSeeds(f *testing.F) {
	for _, saved := range savedForms {
		f.Add(saved)
	}
	for text := range mistakes {
		f.Add(text)
	}
}

// A file is refused at a line that it has, or else reads the same from JSON and as PowerShell saves it.
func FuzzObjects(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, saved string) {
		t.Chdir(t.TempDir())
		g := NewWithT(t)
		objects, err := objectsOf(saved)
		if err != nil {
			mistake, ok := errors.AsType[*Error](err)
			g.Expect(ok).To(BeTrue())
			g.Expect(mistake.Position.Line).To(BeNumerically("<=", 1+strings.Count(saved, "\n")+strings.Count(saved, "\r")+otherLineBreaks(saved)))
			return
		}
		for _, object := range objects {
			g.Expect([]string{object.GetAPIVersion(), object.GetKind(), object.GetName()}).NotTo(ContainElement(""))
			// This panics on a type that JSON does not have.
			g.Expect(object.DeepCopy()).To(Equal(object.Unstructured))
		}
		want, _ := asJSON(objects, nil)
		g.Expect(asJSON(objectsOf(want))).To(MatchJSON(want))
		if utf8.ValidString(saved) && !strings.ContainsAny(saved, "\r\x00\ufeff") {
			g.Expect(asJSON(objectsOf(wide(crlf(saved), unicode.LittleEndian)))).To(Equal(want))
		}
	})
}

// otherLineBreaks counts what YAML also takes for a line's end, by a byte that each has in either encoding.
func otherLineBreaks(saved string) int {
	return strings.Count(saved, "\x85") + strings.Count(saved, "\xe2\x80") + strings.Count(saved, "\x00")
}
