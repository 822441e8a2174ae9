// Package redact keeps credentials and Secret data out of artifacts.
package redact

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/handsoff-e2e/handsoff/internal/base/credential"
)

// minLength spares values such as "true" or "5432", which stand everywhere and tell nothing.
const minLength = 6

// maxEncoded spares bulk the rarer encodings, which together take many times its memory.
const maxEncoded = 4 << 10

// Secrets is the set of values known to be secret. The zero value is ready, and safe for concurrent use.
type Secrets struct {
	mu     sync.RWMutex
	values map[string]*value
	index  index
	public publicWords
	// kept is what an alias leaves as it is.
	kept   [][]byte
	learnt chan struct{}
}

// value is a secret, or a part of one.
type value struct {
	// age counts from 1, in the order of learning.
	age    int
	public bool
	// word is the value as it would stand among the public words, or nil if it cannot.
	word []byte
}

// Add makes a value secret, and each of its lines, and the credentials inside it.
func (s *Secrets) Add(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.enterEncoded(text) {
		return
	}
	for _, inner := range credential.Suspected(text) {
		s.enterEncoded(inner)
	}
	for line := range strings.Lines(text) {
		// A rule, or a line of brackets, tells nothing.
		if strings.ContainsFunc(line, isLetterOrDigit) {
			s.enter(strings.TrimSpace(line))
		}
	}
	if s.learnt != nil {
		close(s.learnt)
		s.learnt = nil
	}
}

// enterEncoded also enters the encodings that programs commonly give a text. It reports whether that was new.
func (s *Secrets) enterEncoded(text string) bool {
	v := s.enter(text)
	if v == nil {
		return false
	}
	for _, encoded := range encodedForms(text) {
		s.addForm([]byte(encoded), v, false)
	}
	return true
}

// enter returns nil for a text that is too short or already known.
func (s *Secrets) enter(text string) *value {
	if len(text) < minLength || s.values[text] != nil {
		return nil
	}
	if s.values == nil {
		s.values = map[string]*value{}
	}
	v := &value{age: len(s.values) + 1, word: asWord(text)}
	v.public = s.public.has(v.word)
	s.values[text] = v
	if len(text) <= maxName {
		if aliased := s.alias([]byte(text)); string(aliased) != text {
			s.index.add(aliased, v, false)
		}
	}
	s.addForm([]byte(text), v, true)
	return v
}

// addForm also adds what is left of a text that holds an older secret, as that is how it was written so far.
func (s *Secrets) addForm(text []byte, of *value, verbatim bool) {
	if len(text) <= maxEncoded {
		if masked := s.mask(text); !bytes.Equal(masked, text) {
			s.index.add(masked, of, false)
		}
	}
	s.index.add(text, of, verbatim)
}

// encodedForms lists what no undoing of escapes leads back from.
func encodedForms(text string) []string {
	forms := []string{base64.RawStdEncoding.EncodeToString([]byte(text))}
	if !utf8.ValidString(text) {
		forms = append(forms, string([]rune(text)))
	}
	if len(text) > maxEncoded {
		return forms
	}
	if strings.Contains(text, " ") {
		forms = append(forms, url.QueryEscape(text))
	}
	for _, encoded := range encodings(text) {
		forms = append(forms, encoded.text)
	}
	javaBytes := make([]int8, len(text))
	for i := range javaBytes {
		javaBytes[i] = int8(text[i])
	}
	for _, list := range []string{fmt.Sprintf("%d", []byte(text)), fmt.Sprint(javaBytes), fmt.Sprintf("% #x", text)} {
		forms = append(forms, strings.ReplaceAll(strings.Trim(list, "[]"), " ", ","))
	}
	return forms
}

func isLetterOrDigit(char rune) bool { return unicode.IsLetter(char) || unicode.IsDigit(char) }

// Learnt returns a channel that is closed when the next new value is added.
func (s *Secrets) Learnt() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.learnt == nil {
		s.learnt = make(chan struct{})
	}
	return s.learnt
}

// AreIn reports whether the text holds a secret.
func (s *Secrets) AreIn(text []byte) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.index.find(text, maxLayers)) > 0
}

// Mask returns the text with each secret overwritten by asterisks. Lengths and line breaks stay as they were.
func (s *Secrets) Mask(text []byte) []byte {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.mask(text)
}

func (s *Secrets) mask(text []byte) []byte {
	found := s.index.find(text, maxLayers)
	if len(found) == 0 {
		return text
	}
	masked := bytes.Clone(text)
	for _, place := range placesOf(found, text) {
		for at := place.start; at < place.end; at++ {
			if masked[at] != '\n' {
				masked[at] = '*'
			}
		}
	}
	return masked
}

// MaskText is Mask for a string.
func (s *Secrets) MaskText(text string) string { return string(s.Mask([]byte(text))) }

// placesOf widens each match to whole characters, so that a text stays valid UTF-8.
func placesOf(found []match, text []byte) []span {
	isText := utf8.Valid(text)
	places := make([]span, len(found))
	for i, m := range found {
		for isText && !utf8.RuneStart(text[m.start]) {
			m.start--
		}
		for isText && m.end < len(text) && !utf8.RuneStart(text[m.end]) {
			m.end++
		}
		places[i] = m.span
	}
	return places
}
