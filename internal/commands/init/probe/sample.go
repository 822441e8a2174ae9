package probe

import (
	"bytes"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/cluster/node"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/profile/filter"
)

// storedSample is a sample that was stored to see whether the operator acts on it.
type storedSample struct {
	kind           schema.GroupVersionKind
	ref            ledger.Ref
	token, refusal string
	// offered has the part of its Outcome that is known from the start.
	offered Outcome
}

// store puts the subject in the place of the first object, whose companions the rest are.
func (r *running) store(ctx context.Context, subject filter.Subject, objects []yamlfile.Object) (*storedSample, error) {
	p := &storedSample{kind: subject.Object.GroupVersionKind(), token: r.env.Factory.Tokens.Next()}
	objects = slices.Clone(objects)
	objects[0].Unstructured = subject.Object
	if err := p.place(objects); err != nil {
		return nil, err
	}
	resource, namespaced, err := r.env.Factory.Client.Locate(p.kind)
	if err != nil {
		return nil, objects[0].Position.Errorf("%v", err)
	}
	p.ref = kube.Ref(resource, objects[0].Unstructured)
	if !namespaced {
		p.ref.Namespace = ""
	}
	if err := r.env.Factory.Observer.Track(ctx, resource); err != nil {
		return nil, err
	}
	// Companions go first, so that the operator finds them.
	slices.Reverse(objects)
	if err = r.env.Factory.Install(ctx, objects); yamlfile.IsError(err) {
		p.refusal, err = r.env.Host.Secrets.MaskText(err.Error()), nil
	}
	return p, err
}

// place fills in the variables, and puts the companions beside the sample.
func (p *storedSample) place(objects []yamlfile.Object) error {
	withToken := strings.NewReplacer(filter.Token, p.token)
	name, namespace := withToken.Replace(objects[0].GetName()), withToken.Replace(objects[0].GetNamespace())
	variables := strings.NewReplacer(filter.Token, p.token, profile.NameVariable, name, profile.NamespaceVariable, namespace)
	for i, object := range objects {
		text, err := object.MarshalJSON()
		if err != nil {
			return err
		}
		objects[i].Unstructured = &unstructured.Unstructured{}
		if err := objects[i].UnmarshalJSON([]byte(variables.Replace(string(text)))); err != nil {
			return err
		}
		objects[i].SetNamespace(namespace)
	}
	return nil
}

func (p *storedSample) reactions(h *history.History) (writes []*history.Write) {
	for _, write := range h.Writes {
		if write.Object == p.ref || slices.Contains(write.Mentions, p.token) || p.owns(write) {
			writes = append(writes, write)
		}
	}
	return writes
}

func (p *storedSample) owns(write *history.Write) bool {
	return slices.ContainsFunc(write.Owners, func(owner ledger.Owner) bool { return owner.Kind == p.kind.Kind && owner.Name == p.ref.Name })
}

func (r *running) outcomeOf(h *history.History, p *storedSample) Outcome {
	outcome := p.offered
	if p.refusal != "" {
		outcome.Progress, outcome.Why = Refused, p.refusal
		return outcome
	}
	writes := slices.DeleteFunc(p.reactions(h), func(w *history.Write) bool { return w.Warning })
	if len(writes) == 0 {
		return outcome
	}
	outcome.HasChildren = slices.ContainsFunc(writes, func(w *history.Write) bool { return w.Created() && !w.Object.IsEvent() })
	outcome.Writes = len(writes)
	outcome.Why, outcome.Ready = r.stateOf(p, writes)
	if outcome.Why == "" {
		outcome.Progress = Served
		return outcome
	}
	switch dialed := node.DialedIn(r.logOf(h, p)); {
	case dialed != "" && outcome.HasChildren:
		outcome.Progress, outcome.Why, outcome.Ready = Unreachable, dialed, ""
	case outcome.Ready != "":
		outcome.Progress, outcome.Why = Served, ""
	default:
		outcome.Progress = Stuck
	}
	return outcome
}

// logOf leaves out the lines that are about other samples only.
func (r *running) logOf(h *history.History, p *storedSample) (log []byte) {
	for line := range bytes.Lines(r.env.Host.Logs.Open(h.Operator).Unmasked()) {
		if tokens := r.env.Factory.Tokens.Find(nil, line); len(tokens) == 0 || slices.Contains(tokens, p.token) {
			log = append(log, line...)
		}
	}
	return log
}

// stateOf says why a sample that drew writes is not in its working state, and which `ready` line would change that.
func (r *running) stateOf(p *storedSample, writes []*history.Write) (why, ready string) {
	for _, w := range writes {
		isMadeUpFor := func(later *history.Write) bool {
			return later.Seq > w.Seq && later.Object == w.Object && later.Response.OK()
		}
		isRefused := w.Response.Status == http.StatusForbidden || w.Response.Status == http.StatusUnprocessableEntity
		if isRefused && !w.Object.IsEvent() && !slices.ContainsFunc(writes, isMadeUpFor) {
			return "the API server refuses a write for it: " + w.Response.Message, ""
		}
		// A cluster-scoped one may rightly list the others' namespaces.
		if w.Object == p.ref && p.ref.Namespace != "" && slices.ContainsFunc(w.Mentions, func(token string) bool { return token != p.token }) {
			return "it is only served along with the sample of another kind, which it needs as a companion", ""
		}
	}
	setsStatus := func(w *history.Write) bool {
		return w.Object == p.ref && slices.ContainsFunc(w.Changes(), func(change ledger.Change) bool { return change.Path.Within("/status") })
	}
	stored := r.env.Factory.Observer.Stored(p.ref)
	if stored == nil || !slices.ContainsFunc(writes, setsStatus) {
		return "", ""
	}
	return r.env.Host.Secrets.MaskText(profile.Watch{}.NotWorking(stored)), profile.Watch{}.ReadyLine(stored)
}

// lastChange is when the operator was sent the sample, or last changed something for it. isPending says that it has not been sent yet.
func (p *storedSample) lastChange(h *history.History) (at time.Duration, isPending bool) {
	sent := h.Process(h.Operator).Receipt(h.Object(p.ref))
	for _, w := range p.reactions(h) {
		if w.AltersSubstantially() && !w.Object.IsEvent() {
			at = w.At
		}
	}
	if at == 0 {
		return sent.At, p.refusal == "" && sent.Seq == 0
	}
	return at, false
}
