// Package generated follows the credentials that the operator itself puts into Secrets. No marker can be planted in those,
// and one may be spread before its Secret exists. So texts are kept in memory, and searched late.
package generated

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/handsoff-e2e/handsoff/internal/base/credential"
	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/record/token"
	"github.com/handsoff-e2e/handsoff/internal/record/wire"
)

// These bound the memory for an operator that loops.
const (
	// maxWaiting is how many bytes of text may wait for their search.
	maxWaiting     = 32 << 20
	maxCredentials = 2000
	maxWritesNamed = 50
)

// Tracer is safe for concurrent use.
type Tracer struct {
	journal *history.Journal
	secrets *redact.Secrets
	tokens  *token.Source

	mu      sync.Mutex
	needles redact.Needles
	// credentials is in the order of the needles' numbers.
	credentials []*traced
	byValue     map[string]*traced
	waiting     []text
	waitingSize int
}

// text is the body of one of the operator's writes, or else a stored version of an object.
type text struct {
	content []byte
	request int
	// stores lists the credentials in the data of a write to a Secret.
	stores []*traced

	object          ledger.Ref
	resourceVersion uint64
}

// traced is a credential, with where it has been.
type traced struct {
	ledger.Generated
	// sent says that the operator has sent it so far, and predates that an object held it before that.
	sent, predates bool
	// firstHeld is the first resourceVersion at which each object held it.
	firstHeld map[ledger.Ref]uint64
}

// NewTracer returns one that knows no credential yet.
func NewTracer(journal *history.Journal, secrets *redact.Secrets, tokens *token.Source) *Tracer {
	return &Tracer{journal: journal, secrets: secrets, tokens: tokens, byValue: map[string]*traced{}}
}

// Stored takes each version of each object, as JSON. They show which values the operator was given. A nil Tracer drops them.
func (t *Tracer) Stored(object ledger.Ref, resourceVersion uint64, content []byte) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.enqueue(text{content: content, object: object, resourceVersion: resourceVersion})
}

// Sent takes each of the operator's writes before the API server has it. secret is empty for any other kind.
func (t *Tracer) Sent(seq int, request ledger.Request, secret wire.Secret) {
	t.mu.Lock()
	defer t.mu.Unlock()
	sent := text{request: seq, content: slices.Concat([]byte(request.Body), request.Binary, secret.Metadata)}
	// A password is named after its own key, and not after a longer value that holds it too.
	shortestFirst := func(a, b string) int { return cmp.Or(len(secret.Data[a])-len(secret.Data[b]), cmp.Compare(a, b)) }
	for _, key := range slices.SortedFunc(maps.Keys(secret.Data), shortestFirst) {
		for _, value := range credential.In(key, string(secret.Data[key]), t.namesCopy) {
			if t.byValue[value] == nil && len(t.credentials) < maxCredentials {
				t.learn(value, ledger.Generated{Request: seq, Key: key})
				sent.stores = append(sent.stores, t.byValue[value])
			}
		}
	}
	t.enqueue(sent)
}

func (t *Tracer) namesCopy(value string) bool { return len(t.tokens.Find(nil, []byte(value))) > 0 }

func (t *Tracer) learn(value string, entry ledger.Generated) {
	t.secrets.Add(value)
	t.needles.Add(value)
	t.byValue[value] = &traced{Generated: entry, firstHeld: map[ledger.Ref]uint64{}}
	t.credentials = append(t.credentials, t.byValue[value])
}

func (t *Tracer) enqueue(next text) {
	t.waiting, t.waitingSize = append(t.waiting, next), t.waitingSize+len(next.content)
	for t.waitingSize > maxWaiting {
		t.searchOldest()
	}
}

func (t *Tracer) searchOldest() {
	oldest := t.waiting[0]
	t.waiting[0] = text{}
	t.waiting, t.waitingSize = t.waiting[1:], t.waitingSize-len(oldest.content)

	for _, c := range oldest.stores {
		c.sent = true
	}
	for number := range t.needles.Find(oldest.content) {
		switch c := t.credentials[number]; {
		case oldest.request > 0 && len(c.SentIn) < maxWritesNamed:
			c.sent, c.SentIn = true, append(c.SentIn, oldest.request)
		case oldest.request == 0 && c.firstHeld[oldest.object] == 0:
			c.firstHeld[oldest.object], c.predates = oldest.resourceVersion, c.predates || !c.sent
		}
	}
}

// Finish searches what is left, and the operator's log. It records each credential that the operator made up itself.
func (t *Tracer) Finish(log []byte) {
	for _, c := range t.searchAll(log) {
		if !c.predates && !history.Read(t.journal, c.cameFromSample) {
			t.journal.Record(ledger.Entry{Generated: &c.Generated})
		}
	}
}

// searchAll returns the credentials, and forgets them.
func (t *Tracer) searchAll(log []byte) []*traced {
	t.mu.Lock()
	defer t.mu.Unlock()
	for len(t.waiting) > 0 {
		t.searchOldest()
	}
	for number, offset := range t.needles.Find(log) {
		t.credentials[number].LoggedOn = bytes.Count(log[:offset], []byte("\n")) + 1
	}
	all := t.credentials
	t.needles, t.credentials = redact.Needles{}, nil
	return all
}

// cameFromSample covers a value that the operator passed on before the harness's own watch had shown it.
func (c *traced) cameFromSample(h *history.History) bool {
	for ref, resourceVersion := range c.firstHeld {
		object := h.Object(ref)
		version := object.At(resourceVersion)
		if (object.Part == ledger.Self || object.Part == ledger.Companion) && version != nil && object.ByHarness(version) {
			return true
		}
	}
	return false
}
