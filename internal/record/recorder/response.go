package recorder

import (
	"bytes"
	"io"
	"net/http"
	"regexp"

	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/record/wire"
)

// answer records the API server's response, and arranges for what it delivers to be recorded.
func (r *Recorder) answer(c call, answer *http.Response) error {
	entry := ledger.Response{Request: c.Seq, Status: answer.StatusCode}
	streams := answer.StatusCode == http.StatusSwitchingProtocols || c.Subresource == "proxy"

	switch {
	case streams:
	case c.Write || !entry.OK():
		body, err := io.ReadAll(answer.Body)
		if err != nil {
			return err
		}
		_ = answer.Body.Close()
		answer.Body = io.NopCloser(bytes.NewReader(body))
		describeResult(&entry, c, body)
	case c.Verb == "list":
		if c.Hides {
			if err := r.hideInList(c.Object, answer); err != nil {
				return err
			}
		}
		answer.Body = &listBody{ReadCloser: answer.Body, recorder: r, request: c.Seq}
	case c.Verb == "watch":
		answer.Body = r.openWatch(c, answer)
	}
	r.config.Sink.Answer(entry)
	return nil
}

// tooLarge matches what validation and etcd say at the limits on annotations, on data and on a whole
// object. A label or a host name that is too long says more about the input than about the operator.
var tooLarge = regexp.MustCompile(`Too long: [a-z ]+ \d{6,} |request is too large|larger than max`)

// ungranted matches what the authorizer says, and what RBAC says against granting more than one has.
var ungranted = regexp.MustCompile(`User ".*cannot \w+ (resource|path)|RBAC permissions not currently held`)

func describeResult(entry *ledger.Response, c call, body []byte) {
	message := wire.Decode(body, c.Verb == "deletecollection")
	if entry.OK() {
		// The answer to an eviction or a binding is no object, and a delete's may not be one.
		entry.Objects = items(message)
		if len(entry.Objects) == 1 {
			entry.Objects[0].UID = string(message.Objects[0].UID)
		}
		return
	}
	entry.Message = http.StatusText(entry.Status)
	if message.Status != nil && message.Status.Message != "" {
		entry.Message = message.Status.Message
	}
	entry.Ungranted = entry.Status == http.StatusForbidden && ungranted.MatchString(entry.Message)
	entry.TooLarge = c.Write && (entry.Status == http.StatusRequestEntityTooLarge || tooLarge.MatchString(entry.Message))
}

func items(message wire.Message) []ledger.Item {
	var found []ledger.Item
	for _, object := range message.Objects {
		if object.Name != "" {
			found = append(found, ledger.Item{Namespace: object.Namespace, Name: object.Name, ResourceVersion: kube.Revision(object.ResourceVersion)})
		}
	}
	return found
}

// listBody records a list's items once all of it has been passed on.
type listBody struct {
	io.ReadCloser
	recorder *Recorder
	request  int
	seen     bytes.Buffer
	complete bool
}

func (b *listBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.seen.Write(p[:n])
	b.complete = err == io.EOF
	return n, err
}

func (b *listBody) Close() error {
	if b.complete {
		message := wire.Decode(b.seen.Bytes(), true)
		b.recorder.config.Sink.Deliver(ledger.Delivery{
			Request: b.request, Objects: items(message), ResourceVersion: kube.Revision(message.ListVersion), Bytes: b.seen.Len(),
		})
		b.complete = false
	}
	return b.ReadCloser.Close()
}
