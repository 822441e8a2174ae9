// Package token makes the unique part of each copy's name, and finds it again.
package token

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// Without vowels a token spells no word, and so is found in no name by chance.
const (
	letters      = "bcdfghjklmnpqrstvwxz"
	alphabet     = letters + "0123456789"
	prefixLength = 4
	serialLength = 3
)

// Source issues the tokens of one run. They share a prefix, which makes them cheap to find.
type Source struct {
	prefix []byte
	issued atomic.Int64
}

// NewSource returns a Source whose tokens differ from those of other runs.
func NewSource() *Source {
	// A first letter that is no hex digit keeps the prefix out of hashes and uids.
	prefix := []byte{letters[4+rand.IntN(len(letters)-4)]}
	for len(prefix) < prefixLength {
		prefix = append(prefix, alphabet[rand.IntN(len(alphabet))])
	}
	return &Source{prefix: prefix}
}

// Finder returns a Source that finds the tokens with this prefix, for another process than the one that issues them.
func Finder(prefix string) *Source { return &Source{prefix: []byte(prefix)} }

// Prefix starts every token.
func (s *Source) Prefix() string { return string(s.prefix) }

// Next returns a new token.
func (s *Source) Next() string {
	serial, token := int(s.issued.Add(1)), slices.Clone(s.prefix)
	for range serialLength {
		token, serial = append(token, alphabet[serial%len(alphabet)]), serial/len(alphabet)
	}
	return string(token)
}

// Find appends to found each token in the text that is not there yet.
func (s *Source) Find(found []string, text []byte) []string {
	for {
		at := bytes.Index(text, s.prefix)
		if at < 0 || at+prefixLength+serialLength > len(text) {
			return found
		}
		if token := string(text[at : at+prefixLength+serialLength]); !slices.Contains(found, token) {
			found = append(found, token)
		}
		text = text[at+1:]
	}
}

// Lineage reads from an object's metadata what may lead back to a copy.
func (s *Source) Lineage(object metav1.Object) ledger.Lineage {
	lineage := ledger.Lineage{Tokens: s.Find(nil, []byte(object.GetName()+" "+object.GetGenerateName()))}
	for _, marks := range []map[string]string{object.GetLabels(), object.GetAnnotations()} {
		for key, value := range marks {
			lineage.Tokens = s.Find(lineage.Tokens, []byte(key+" "+value))
		}
	}
	slices.Sort(lineage.Tokens)
	lineage.Owners = Owners(object.GetOwnerReferences())
	return lineage
}

// Owners gives ownerReferences as the ledger holds them.
func Owners(references []metav1.OwnerReference) (owners []ledger.Owner) {
	for _, owner := range references {
		owners = append(owners, ledger.Owner{Kind: owner.Kind, Name: owner.Name, UID: string(owner.UID)})
	}
	return owners
}
