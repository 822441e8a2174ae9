package pointer

import (
	"testing"

	"github.com/go-openapi/jsonpointer"
	. "github.com/onsi/gomega"
)

func document() map[string]any {
	return map[string]any{"a": map[string]any{"b/c": "x", "~": "y"}, "list": []any{"z", map[string]any{"k": true}}, "n": 1.5}
}

func TestAStrayTildeIsRefused(t *testing.T) {
	NewWithT(t).Expect(new(Pointer).UnmarshalText([]byte("/a~b"))).To(MatchError(ContainSubstring("write ~1 for / and ~0 for ~")))
}

// A pointer finds what RFC 6901 says, and setting it changes that one place or nothing.
func FuzzPointer(f *testing.F) {
	for _, seed := range []string{"/a/b~1c", "/a/~0", "/a/~01", "/list/1/k", "/list/01", "/list/+1", "/list/2", "/n/x", "/new/deep", "/a/", "/a/~", "a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var p Pointer
		if p.UnmarshalText([]byte(text)) != nil {
			return
		}
		g, object := NewWithT(t), document()
		reference, err := jsonpointer.New(text)
		g.Expect(err).To(Succeed())
		g.Expect(p.Keys()).To(Equal(reference.DecodedTokens()))
		if value, found := p.Get(object); found {
			want, _, err := reference.Get(object)
			g.Expect(want, err).To(Equal(value))
		}

		if !p.Set(object, "set") {
			g.Expect(object).To(Equal(document()))
			return
		}
		var changed []Pointer
		for at, value := range To().Leaves(object) {
			if before, _ := at.Get(document()); before != value {
				changed = append(changed, at)
			}
		}
		g.Expect(changed).To(HaveExactElements(p))
	})
}
