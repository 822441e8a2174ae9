package deep

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

type values = map[pointer.Pointer]string

func childrenWith(fields values, others ...ledger.Ref) State {
	state := State{config: {ref: config, fields: fields, isChild: true}}
	for _, ref := range others {
		state[ref] = member{ref: ref, fields: values{}, isChild: true}
	}
	return state
}

var config = ledger.Ref{Resource: "configmaps", Name: "config"}

func TestWhatIsStaleAfterAnEdit(t *testing.T) {
	service, other := ledger.Ref{Resource: "services", Name: "one"}, ledger.Ref{Resource: "services", Name: "two"}
	secret := ledger.Ref{Resource: "secrets", Name: "data"}
	none, old, now := values{"/data/kept": "x"}, values{"/data/kept": "x", "/data/key": "old"}, values{"/data/kept": "x", "/data/key": "new"}
	differs := func(path pointer.Pointer, op ledger.Op) []ledger.Difference {
		return []ledger.Difference{{Object: config, Path: path, Op: op}}
	}
	for name, c := range map[string]struct {
		earlier, fresh, edited State
		want                   []ledger.Difference
	}{
		"a value that follows":   {childrenWith(old), childrenWith(now), childrenWith(now), nil},
		"a value that stays":     {childrenWith(old), childrenWith(now), childrenWith(old), differs("/data/key", ledger.Replace)},
		"a key that stays":       {childrenWith(old), childrenWith(none), childrenWith(old), differs("/data/key", ledger.Add)},
		"a key that is not made": {childrenWith(none), childrenWith(now), childrenWith(none), differs("/data/key", ledger.Remove)},
		"a hash of its own name": {childrenWith(old), childrenWith(now), childrenWith(values{"/data/kept": "x", "/data/key": "own"}), nil},
		"a mark of its past":     {childrenWith(none), childrenWith(none), childrenWith(now), nil},
		"an address of its own":  {childrenWith(values{"/ips/a": "a"}), childrenWith(values{"/ips/b": "b"}), childrenWith(values{"/ips/c": "c"}), nil},
		"a whole entry": {
			childrenWith(values{"/env/A/name": "A", "/env/B/name": "B", "/env/B/value": "b"}), childrenWith(values{"/env/A/name": "A"}),
			childrenWith(values{"/env/A/name": "A", "/env/B/name": "B", "/env/B/value": "b"}), differs("/env/B", ledger.Add),
		},
		"an entry that is there twice": {
			childrenWith(values{"/env/A/name": "A"}), childrenWith(values{"/env/A/name": "A"}),
			childrenWith(values{"/env/A/name": "A", "/env/A (again)/name": "A"}), differs("/env/A (again)", ledger.Add),
		},

		"a child that goes":  {childrenWith(none, service), childrenWith(none), childrenWith(none), nil},
		"a child that stays": {childrenWith(none, service), childrenWith(none), childrenWith(none, service), []ledger.Difference{{Object: service, Op: ledger.Add}}},
		"a child that is not made": {
			childrenWith(none), childrenWith(none, service), childrenWith(none), []ledger.Difference{{Object: ledger.Ref{Resource: "services"}, Op: ledger.Remove}},
		},
		"a Secret that stays": {
			childrenWith(none, secret), childrenWith(none), childrenWith(none, secret), []ledger.Difference{{Object: secret, Op: ledger.Add, Excuse: "it holds data"}},
		},
		"an old child beside its successor": {
			childrenWith(none, service), childrenWith(none, other), childrenWith(none, service, other),
			[]ledger.Difference{{Object: service, Op: ledger.Add, Excuse: "it may be a history that the operator keeps"}},
		},
	} {
		NewWithT(t).Expect(Stale(c.earlier, c.fresh, c.edited)).To(Equal(c.want), name)
	}
}

func TestWhatAnotherWriterChangedInOneCopyIsComparedInNone(t *testing.T) {
	g, usual := NewWithT(t), childrenWith(values{"/spec/replicas": "1"})
	scaled := State{config: {ref: config, fields: values{}, isChild: true, theirs: []pointer.Pointer{"/spec/replicas"}}}
	g.Expect(Compare([]Outcome{{After: usual}, {After: usual}}, Outcome{After: scaled})).To(BeEmpty())
	g.Expect(Stale(childrenWith(values{}), usual, scaled)).To(BeEmpty())
}

func TestAnItemThatIsInItsListTwiceHasAKeyOfItsOwn(t *testing.T) {
	f := flattener{fields: values{}, anonymous: strings.NewReplacer()}
	item := map[string]any{"name": "A"}
	f.flatten("/env", []any{item, item})
	NewWithT(t).Expect(f.fields).To(Equal(values{"/env/A/name": "A", "/env/A (again)/name": "A"}))
}
