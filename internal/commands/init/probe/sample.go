package probe

import (
	"context"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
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

// isPending counts from when the operator was sent the sample, and then from its first write, after which children may come.
func (p *storedSample) isPending(h *history.History, now, pause time.Duration) bool {
	if writes := p.reactions(h); len(writes) > 0 {
		return now-writes[0].At < pause
	}
	sent := h.Process(h.Operator).Receipt(h.Object(p.ref))
	return p.refusal == "" && (sent.Seq == 0 || now-sent.At < 2*pause)
}
