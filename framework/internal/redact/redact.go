// Package redact keeps credentials and Secret data out of artifacts.
package redact

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// minLength spares values such as "true" or "5432", which stand everywhere and tell nothing.
const minLength = 6

// maxEncoded spares bulk the rarer encodings, each of which is searched for in every entry.
const maxEncoded = 4 << 10

// credentials finds what is secret by its shape: a JWT, a PEM private key, or a password in a URL.
// They are apart because a pattern that starts with a literal is searched for far faster.
var credentials = []*regexp.Regexp{
	regexp.MustCompile(`eyJ[\w-]{8,}\.[\w-]*\.[\w-]{8,}`),
	regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)-----END [A-Z ]*PRIVATE KEY-----`),
	regexp.MustCompile(`://[^\s/:@"\\]+:[^\s/@"\\]+@`),
}

// Secrets is the set of values known to be secret. The zero value is ready, and safe for concurrent use.
type Secrets struct {
	mu sync.RWMutex
	// values holds the longest first, so that one that contains another is masked whole.
	values [][]byte
	known  map[string]bool
}

// Add makes a value secret, in the encodings that programs commonly give it.
func (s *Secrets) Add(value string) {
	if len(value) < minLength {
		return
	}
	quoted, _ := json.Marshal(value)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil {
		s.known = map[string]bool{}
	}
	forms := []string{
		value, strings.TrimSpace(value), string(quoted[1 : len(quoted)-1]), url.QueryEscape(value), base64.RawStdEncoding.EncodeToString([]byte(value)),
	}
	if len(value) <= maxEncoded && !s.known[value] {
		for _, encoded := range encodings(value) {
			forms = append(forms, encoded.text)
		}
	}
	for _, form := range forms {
		if !s.known[form] && len(form) >= minLength {
			s.known[form] = true
			at, _ := slices.BinarySearchFunc(s.values, len(form), func(v []byte, length int) int { return length - len(v) })
			s.values = slices.Insert(s.values, at, []byte(form))
		}
	}
}

// Learn adds the data of an object if it is a Secret.
func (s *Secrets) Learn(object *unstructured.Unstructured) {
	if !IsSecret(object) {
		return
	}
	for _, field := range []string{"data", "stringData"} {
		values, _ := object.Object[field].(map[string]any)
		for _, value := range values {
			text, _ := value.(string)
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && field == "data" {
				text = string(decoded)
			}
			s.Add(text)
		}
	}
}

// Mask returns the text with each secret overwritten by asterisks. Lengths stay as they were.
func (s *Secrets) Mask(text []byte) []byte {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, value := range s.values {
		if bytes.Contains(text, value) {
			text = bytes.ReplaceAll(text, value, stars(value))
		}
	}
	for _, shape := range credentials {
		if prefix, _ := shape.LiteralPrefix(); bytes.Contains(text, []byte(prefix)) {
			text = shape.ReplaceAllFunc(text, stars)
		}
	}
	return text
}

// MaskText is Mask for a string.
func (s *Secrets) MaskText(text string) string { return string(s.Mask([]byte(text))) }

func stars(secret []byte) []byte { return bytes.Repeat([]byte("*"), len(secret)) }

// Object returns the object, or for a Secret a copy with its keys and none of its values.
// Its annotations go too, since kubectl keeps a copy of the data in one.
func Object(object *unstructured.Unstructured) *unstructured.Unstructured {
	if !IsSecret(object) {
		return object
	}
	object = object.DeepCopy()
	metadata, _ := object.Object["metadata"].(map[string]any)
	for _, holder := range []any{object.Object["data"], object.Object["stringData"], metadata["annotations"]} {
		values, _ := holder.(map[string]any)
		for key := range values {
			values[key] = "(withheld)"
		}
	}
	return object
}

// IsSecret reports whether the object is a core Secret.
func IsSecret(object *unstructured.Unstructured) bool {
	return object.GetAPIVersion() == "v1" && object.GetKind() == "Secret"
}
