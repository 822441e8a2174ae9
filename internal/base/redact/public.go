package redact

import (
	"bytes"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"
)

// maxName is the longest name of an object. Nothing longer is public.
const maxName = 253

// publicWords is what a reader knows without any Secret. A value that stands within one of them is not masked.
type publicWords struct {
	known map[string]bool
	// lines holds each of them in lower case.
	lines []byte
}

// add returns the line for a word that is new.
func (p *publicWords) add(word string) []byte {
	if len(word) < minLength || p.known[word] {
		return nil
	}
	if p.known == nil {
		p.known = map[string]bool{}
	}
	p.known[word] = true
	line := []byte(strings.ToLower(word) + "\n")
	p.lines = append(p.lines, line...)
	return line
}

func (p *publicWords) has(word []byte) bool {
	return word != nil && (bytes.Contains(p.lines, word) || bytes.Contains(builtInWords(), word))
}

// asWord returns nil for a value that cannot be public. The colon is that of a line of YAML with only a key.
func asWord(value string) []byte {
	word := strings.TrimSuffix(strings.TrimSpace(value), ":")
	if word == "" || len(word) > maxName || strings.Contains(word, "\n") {
		return nil
	}
	return []byte(strings.ToLower(word))
}

// MarkPublic says that a Secret which holds one of the words, or a part of one, hides nothing by that.
// They must not come from the operator, which may have leaked them.
func (s *Secrets) MarkPublic(words ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var added []byte
	for _, word := range words {
		added = append(added, s.public.add(word)...)
	}
	if added == nil {
		return
	}
	for _, v := range s.values {
		if v.word != nil && bytes.Contains(added, v.word) {
			v.public = true
		}
	}
}

// NamesOf returns what identifies an object.
func NamesOf(object *unstructured.Unstructured) []string {
	return []string{object.GetAPIVersion(), object.GetKind(), object.GetNamespace(), object.GetName()}
}

// WordsOf returns the keys of an object that the user wrote, and the values that are names. Of a Secret it returns no value.
func WordsOf(object *unstructured.Unstructured) []string {
	return appendWords(NamesOf(object), object.Object, IsSecret(object))
}

var (
	nameLike = regexp.MustCompile(`^[\w./:-]+$`)
	// A user may write a password into a sample or a variable, for the operator to put into a Secret.
	credentialLike = regexp.MustCompile(`(?i)pass|pwd|secret|token|key|cred|auth|cookie|salt|licen[sc]e`)
)

func appendWords(words []string, node any, keysOnly bool) []string {
	switch node := node.(type) {
	case string:
		if !keysOnly && nameLike.MatchString(node) {
			words = append(words, node)
		}
	case []any:
		for _, item := range node {
			words = appendWords(words, item, keysOnly)
		}
	case map[string]any:
		name, _ := node["name"].(string)
		for key, field := range node {
			label := key
			if key == "value" {
				label = name
			}
			isCommandLine := key == "args" || key == "command"
			words = appendWords(append(words, key), field, keysOnly || isCommandLine || credentialLike.MatchString(label))
		}
	}
	return words
}

// unlistedWords are those of Kubernetes that are in none of its types.
const unlistedWords = `create update deletecollection approval eviction portforward foregroundDeletion orphan Opaque unknown
	default kube-system kube-public kube-node-lease kube-controller-manager kube-scheduler kube-apiserver kubernetes.io localhost
	customresourcedefinitions.apiextensions.k8s.io kubectl.kubernetes.io/last-applied-configuration application/json`

// builtInWords holds Kubernetes' own groups, kinds, resources and fields.
var builtInWords = sync.OnceValue(func() []byte {
	var words publicWords
	for word := range strings.FieldsSeq(unlistedWords) {
		words.add(word)
	}
	seen := map[reflect.Type]bool{}
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		resource, _ := meta.UnsafeGuessKindToResource(kind)
		words.add(kind.Kind)
		words.add(kind.GroupVersion().String())
		words.add(resource.GroupResource().String())
		words.addFields(goType, seen)
	}
	return words.lines
})

func (p *publicWords) addFields(goType reflect.Type, seen map[reflect.Type]bool) {
	if seen[goType] {
		return
	}
	seen[goType] = true
	switch goType.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		p.addFields(goType.Elem(), seen)
	case reflect.Struct:
		for field := range goType.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			p.add(name)
			p.addFields(field.Type, seen)
		}
	}
}
