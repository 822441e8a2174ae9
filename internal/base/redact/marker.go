package redact

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"
)

// Marker is a value that is planted in Secrets, to be looked for elsewhere. It has only
// letters and digits, so escaping for JSON or a URL changes neither it nor its base64.
type Marker struct {
	Value string
	forms []form
}

// form is what any text that holds a value must hold once it is encoded.
type form struct{ encoding, text string }

// NewMarker returns a Marker that is masked like any other secret.
func NewMarker(secrets *Secrets) *Marker {
	m := &Marker{Value: strings.ToLower(rand.Text()[:20])}
	m.forms = append(encodings(m.Value), form{"plain or URL-encoded", m.Value})
	escaped := regexp.MustCompile("..").ReplaceAllString(hex.EncodeToString([]byte(m.Value)), "%$0")
	m.forms = append(m.forms, form{"URL-encoded", escaped}, form{"URL-encoded", strings.ToUpper(escaped)})
	// A Secret as JSON has its data in base64 already.
	for _, once := range inBase64(m.Value) {
		for _, twice := range inBase64(once) {
			m.forms = append(m.forms, form{"in base64, twice over", twice})
		}
	}
	for _, each := range m.forms {
		secrets.Add(each.text)
	}
	return m
}

// Find names the encoding in which the text holds the marker, or returns "". A nil Marker is in no text.
func (m *Marker) Find(text []byte) string {
	if m == nil {
		return ""
	}
	for _, each := range m.forms {
		if bytes.Contains(text, []byte(each.text)) {
			return each.encoding
		}
	}
	return ""
}

func encodings(value string) []form {
	forms := []form{{"in hex", hex.EncodeToString([]byte(value))}, {"as a list of bytes", strings.Trim(fmt.Sprintf("%d", []byte(value)), "[]")}}
	for _, text := range inBase64(value) {
		forms = append(forms, form{"in base64", text})
	}
	return forms
}

// inBase64 returns the characters that depend on the value alone, for each of the three offsets that it can have in a longer text.
func inBase64(value string) (texts []string) {
	for offset := range 3 {
		whole := base64.RawStdEncoding.EncodeToString(append(make([]byte, offset), value...))
		texts = append(texts, whole[(8*offset+5)/6:8*(offset+len(value))/6])
	}
	return texts
}
