package yamlfile

import (
	"encoding/json"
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
		if utf8.ValidString(saved) && !strings.ContainsAny(saved, "\r\x00") {
			g.Expect(asJSON(objectsOf(wide(crlf(saved), unicode.LittleEndian, unicode.UseBOM)))).To(Equal(want))
		}
	})
}

// otherLineBreaks counts what YAML also takes for a line's end, by a byte that each has in either encoding.
func otherLineBreaks(saved string) int {
	return strings.Count(saved, "\x85") + strings.Count(saved, "\xe2\x80") + strings.Count(saved, "\x00")
}

// Reading a list item by item gives what reading it whole does.
func FuzzObjectsByItem(f *testing.F) {
	addSeeds(f)
	f.Add(listOf(asItem(head+"data:\n  a: 'one") + asItem(head+"  b: two'")))
	f.Add("kind: List\nnote: 'a\nitems:\n" + asItem(head) + "b'\n")
	f.Add("kind: List\n---\nkind: List\nitems:\n" + asItem(head+"data:\n  a: |+\n    b\n") + "\n" + asItem(head))
	f.Fuzz(func(t *testing.T, saved string) {
		text, err := plainText("f.yaml", []byte(saved))
		if byItem, ok := objectsByItem("f.yaml", text); ok && err == nil {
			NewWithT(t).Expect(newSource("f.yaml").objects(text)).To(HaveExactElements(byItem))
		}
	})
}

// The nodes of JSON hold what encoding/json reads, and are refused where it refuses.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{cleanJSON, `[1, -0.5e3, "\ud83d", null, {"<<": {"a": true}}, "yes", 12345678901234567890]`, `[1,]`, `{"a" 1}`, `[1 2]`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		g, text := NewWithT(t), []byte("["+strings.ReplaceAll(value, "\r", "")+"]")
		roots, err := parseJSON(text)
		if !json.Valid(text) {
			g.Expect(err != nil || len(roots) > 1).To(BeTrue())
			return
		}
		var want []any
		if errors.Is(err, errTooDeep) || json.Unmarshal(text, &want) != nil {
			t.Skip("past a limit")
		}
		g.Expect(err).To(Succeed())
		got, err := Value("f.json", roots[0], "", []string{"openAPIV3Schema"})
		g.Expect(err).To(Succeed())
		// Once more through JSON makes every number a float.
		var same []any
		written, _ := json.Marshal(got)
		g.Expect(json.Unmarshal(written, &same)).To(Succeed())
		g.Expect(same).To(Equal(want))
	})
}
