package yamltext

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{"", "No", "~", "0x1f", "-.inf", "-inf", "12:30", "a:b", "a: b", "a #b", "--x=$(Y)", "../a", "a\r\u0085\u2028b", "\x00\ufeff", "<<", "=", "a,b", "-", "? a", "---", "2024-05-01", "1e3"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			t.Skip()
		}
		g := NewWithT(t)
		// Through JSON, since the decoder would turn a number or a boolean into the string that is asked for.
		converted, err := yaml.YAMLToJSON([]byte("# " + Comment(text) + "\nlist: " + List([]string{text, text}) + "\nword: " + Scalar(text) + "\n"))
		g.Expect(err).To(Succeed())
		var got struct {
			List []string
			Word string
		}
		g.Expect(json.Unmarshal(converted, &got)).To(Succeed())
		g.Expect(append(got.List, got.Word)).To(HaveExactElements(text, text, text))
	})
}
