package probe

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile/filter"
)

// A filter that is narrower than the operator's watches would make a finding of a rightful write.
func TestAFilterPassesAllThatTheWatchesSelect(t *testing.T) {
	view := func(namespace, labels, fields string) history.View {
		return history.View{Request: ledger.Request{Object: ledger.Ref{Namespace: namespace}, LabelSelector: labels, FieldSelector: fields}}
	}
	for name, c := range map[string]struct {
		views        []history.View
		want         filter.Spec
		untranslated []string
	}{
		"one for each namespace": {
			views: []history.View{view("b", "k=v", ""), view("a", "k=v", ""), view("b", "k=v", "")},
			want:  filter.Spec{Labels: selector("k=v"), Namespaces: []string{"a", "b"}},
		},
		"one of them in every namespace": {
			views: []history.View{view("a", "k=v", ""), view("", "k=v", "")},
			want:  filter.Spec{Labels: selector("k=v")},
		},
		"one of them with no selector": {views: []history.View{view("a", "k=v", ""), view("", "", "")}},
		"a namespace that is also a selector": {
			views: []history.View{view("a", "", "metadata.namespace=a")},
			want:  filter.Spec{Namespaces: []string{"a"}},
		},
		"different selectors": {
			views: []history.View{view("", "k=v", ""), view("a", "", "spec.nodeName=n")},
			want:  filter.Spec{AnyOf: []filter.Spec{{Fields: selector("spec.nodeName=n"), Namespaces: []string{"a"}}, {Labels: selector("k=v")}}},
		},
		"selectors that mean something else in a filter": {
			views:        []history.View{view("a", "size>3", "spec.nodeName=")},
			want:         filter.Spec{Namespaces: []string{"a"}},
			untranslated: []string{"size>3", "spec.nodeName="},
		},
	} {
		g := NewWithT(t)
		got, untranslated := selection(c.views, filter.Namespaced)
		g.Expect(got).To(Equal(c.want), name)
		g.Expect(untranslated).To(Equal(c.untranslated), name)
	}
}
