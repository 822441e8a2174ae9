package runner

import (
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/framework/internal/profile"
)

// remaskShare is the inverse of the share of the time that may go to masking the ledger again.
const remaskShare = 20

// remask masks in the ledger what was written before its Secret was known.
func (r *run) remask() error {
	// Seq waits for the journal's lock.
	return r.remasker.Remask(func() { r.journal.Seq() })
}

// remaskInBackground keeps the artifacts masked as secrets are learnt, in case this process is killed.
func (r *run) remaskInBackground() {
	for r.awaitEvent(r.remasker.Outdated()) == nil {
		began := time.Now()
		_ = r.abortOn(r.remask())
		r.publishSoon()
		select {
		case <-time.After(remaskShare * time.Since(began)):
		case <-r.ctx.Done():
		}
	}
}

// publicWords lists the names in a profile's files. A Secret that holds one of them hides nothing by that.
func publicWords(p *profile.Profile) (words []string) {
	written := p.Setup
	for _, operator := range p.Operators() {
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
