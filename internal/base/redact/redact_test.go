package redact

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func knowing(values ...string) *Secrets {
	secrets := &Secrets{}
	for _, value := range values {
		secrets.Add(value)
	}
	return secrets
}

// escaping returns a printer that escapes all but letters, digits and spaces.
func escaping(escape func(rune) string) func(string) string {
	return func(text string) string {
		return regexp.MustCompile(`[^\w ]`).ReplaceAllStringFunc(text, func(char string) string { return escape([]rune(char)[0]) })
	}
}

var printers = map[string]func(string) string{
	"Go's JSON": func(text string) string { out, _ := json.Marshal(text); return string(out) },
	"YAML":      func(text string) string { out, _ := yaml.Marshal(map[string]string{"k": text}); return string(out) },
	"XML": func(text string) string {
		var out strings.Builder
		_ = xml.EscapeText(&out, []byte(text))
		return out.String()
	},
	"%q": strconv.Quote, "%+q": strconv.QuoteToASCII, "HTML": html.EscapeString, "URL": url.PathEscape,
	"Rust": escaping(func(char rune) string { return fmt.Sprintf(`\u{%x}`, char) }),
	".NET": escaping(func(char rune) (out string) {
		for _, unit := range utf16.Encode([]rune{char}) {
			out += fmt.Sprintf(`\u%04X`, unit)
		}
		return out
	}),
	"Python's bytes": escaping(func(char rune) string { return strings.ReplaceAll(fmt.Sprintf("% #x", string(char)), "0x", `\x`) }),
	"protobuf's text": escaping(func(char rune) (out string) {
		for _, each := range []byte(string(char)) {
			out += fmt.Sprintf(`\%03o`, each)
		}
		return out
	}),
}

func TestAValueIsMaskedUnderAnyThreePrinters(t *testing.T) {
	for _, value := range []string{
		"LEAKpässwörd€😀LEAK", `LEAK&"'<x>LEAK`, `LEAK\n\\x\LEAK\`, "LEAK%41&amp;~1\"LEAK", "user=LEAK1\n\tpassword='LEAK2'\n",
		strings.Repeat("LEAK it's long: ", 12), `L E"A'K `,
	} {
		secrets := knowing(value)
		for first, inner := range printers {
			for second, middle := range printers {
				for third, outer := range printers {
					text := outer("kept " + middle(inner(value)) + " kept")
					if masked := secrets.MaskText(text); strings.Contains(masked, "LEAK") || masked == text || strings.Count(masked, "kept") != 2 {
						t.Fatalf("%q as %s, %s and %s: %s", value, first, second, third, masked)
					}
				}
			}
		}
	}
}

func TestOtherFormsOfAValueAreMasked(t *testing.T) {
	secrets := knowing("LEAKpässword and more", "user=LEAKone\npassword=LEAKtwo\n", "a\xffLEAKbinary", "abcdä")
	for text, want := range map[string]string{
		`'LEAKp\xe4ssword and more'`:                   `^'\*+'$`,
		"k: \"LEAKp\\xE4ssword\\\n  \\ and more\"":     `^k: "\*+\n\*+"$`,
		"12:00 user=LEAKone\n12:01 password=LEAKtwo\n": `^12:00 \*+\n12:01 \*+\n$`,
		`"a\ufffdLEAKbinary"`:                          `^"\*+"$`,
		`invalid "LEAKp\u00e4ssw ... d and more": no`:  `^invalid "\*+ \.\.\. \*+": no$`,
		"[97, 98, 99, 100, 195, 164]":                  `^\[\*+\]$`,
		"[97, 98, 99, 100, -61, -92]":                  `^\[\*+\]$`,
		"<Buffer 61 62 63 64 c3 a4>":                   `^<Buffer \*+>$`,
		"a user= and more words ...":                   `^a user= and more words \.\.\.$`,
	} {
		NewWithT(t).Expect(secrets.MaskText(text)).To(MatchRegexp(want))
	}
}

func TestOfAStructuredValueOnlyTheCredentialsAreMaskedOnTheirOwn(t *testing.T) {
	secrets := knowing(`{"host": "orders.shop.svc", "user": "orders", "pw": "open-sesame"}`)
	NewWithT(t).Expect(secrets.MaskText("orders@orders.shop.svc: open-sesame, b3Blbi1zZXNhbWU")).To(Equal("orders@orders.shop.svc: ***********, ***************"))
}

func TestAValueThatHoldsAnOlderOneIsMaskedInTwoSteps(t *testing.T) {
	g, secrets := NewWithT(t), knowing("oldvalue")
	const newer = "oldvalue-LEAKrest"
	starred, aliased := secrets.MaskText(newer), secrets.Alias(newer)
	secrets.Add(newer)
	g.Expect(secrets.MaskText(starred)).To(MatchRegexp(`^\*+$`))
	g.Expect(secrets.Alias(aliased)).To(And(Equal(secrets.Alias(newer)), Not(ContainSubstring("LEAK"))))
}

func TestOnlyWordsThatArePublishedStayReadable(t *testing.T) {
	g, secrets := NewWithT(t), knowing("rabbitmq", "postgres", "replicas", "orders-db", "hunter22", "from-env", "in-label", "metadata:\n  x: y")
	for _, text := range []string{
		`{apiVersion: rabbitmq.com/v1, kind: Queue, spec: {image: postgresql, database: orders-db, password: hunter22, env: [{name: DB_PASS, value: from-env}]}}`,
		`{apiVersion: v1, kind: Secret, metadata: {labels: {copy: in-label}}}`,
	} {
		object := &unstructured.Unstructured{}
		g.Expect(yaml.Unmarshal([]byte(text), object)).To(Succeed())
		secrets.MarkPublic(WordsOf(object)...)
	}
	const readable = "rabbitmq.com postgres replicas orders-db metadata: "
	g.Expect(secrets.MaskText(readable + "hunter22,from-env,in-label")).To(Equal(readable + "********,********,********"))
}

func BenchmarkMaskWithAThousandSecrets(b *testing.B) {
	secrets := &Secrets{}
	for i := range 1000 {
		secrets.Add(fmt.Sprintf("generated-%x", i*2654435761))
	}
	line := []byte(strings.Repeat(`{"body":"{\"metadata\":{\"annotations\":{\"demo/hash\":\"0f3a9c some words\"}}}","seq":1234}`, 10))
	b.SetBytes(int64(len(line)))
	for b.Loop() {
		secrets.Mask(line)
	}
}
