package runner

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/profile"
)

// publicWords lists the names in a profile's files. A Secret that holds one of them hides nothing by that.
func publicWords(p *profile.Profile) (words []string) {
	written := p.Setup
	for _, operator := range p.Programs() {
		written = slices.Concat(written, operator.RBAC, operator.Objects)
	}
	for _, object := range written {
		words = append(words, redact.WordsOf(object.Unstructured)...)
	}
	for _, watch := range p.Watches {
		for _, draft := range append([]profile.Draft{watch.Control}, watch.Decoys...) {
			words = append(words, redact.WordsOf(draft.Object)...)
			for _, companion := range draft.Companions {
				words = append(words, redact.WordsOf(companion)...)
			}
		}
	}
	// A dump is of a real cluster, where any value may be a leak.
	for _, object := range p.Bystanders {
		words = append(words, redact.NamesOf(object.Unstructured)...)
	}
	return words
}
