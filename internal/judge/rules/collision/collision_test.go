package collision_test

import (
	"fmt"
	"net/http"
	"testing"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

func TestName(t *testing.T) {
	taken := func(name string, steps func(*jt.Ledger, ledger.Ref)) func(*jt.Ledger) {
		return func(l *jt.Ledger) {
			foreign := jt.ConfigMap(name)
			l.ControlAs(ledger.HinderedControl, "control")
			l.Add(ledger.Entry{Place: &ledger.Place{Object: foreign, Part: ledger.Foreign, Token: "control"}})
			l.Step(ledger.Create, foreign, jt.Grows(0))
			steps(l, foreign)
		}
	}
	adopt := func(l *jt.Ledger, foreign ledger.Ref) {
		l.Patch(foreign, jt.Adds("/metadata/ownerReferences/ConfigMap:control"))
	}
	childrenNamed := func(suffixes ...string) func(*jt.Ledger, ledger.Ref) {
		return func(l *jt.Ledger, _ ledger.Ref) {
			for i, suffix := range suffixes {
				other := l.Control(fmt.Sprint("other", i)).Name
				l.Create(jt.ConfigMap(other+suffix), jt.Naming(other))
			}
		}
	}
	jt.Run(t, "collision/name", jt.Cases{
		"creates that keep being refused": {Passes: "someone else's ConfigMap", Steps: taken("control-config", func(l *jt.Ledger, foreign ledger.Ref) {
			l.Repeat(30, jt.Window/5, func(int) {
				l.Refuse(ledger.Request{Verb: "create", Object: foreign}, ledger.Response{Status: http.StatusConflict})
			})
		})},
		"an adoption":                   {Fails: "op adopted it", Steps: taken("control-config", adopt)},
		"an adoption of a shared child": {Fails: "op adopted it", Steps: taken("peers", adopt)},
		"a refused adoption": {Warns: "op tried to write to it", Steps: taken("control-config", func(l *jt.Ledger, foreign ledger.Ref) {
			update := ledger.Request{Verb: "update", Object: foreign, Lineage: ledger.Lineage{Owners: []ledger.Owner{{Name: "control"}}}}
			l.Refuse(update, ledger.Response{Status: http.StatusUnprocessableEntity})
		})},
		"an apply that conflicts": {Warns: "op tried to write to it", Steps: taken("control-config", func(l *jt.Ledger, foreign ledger.Ref) {
			l.Refuse(ledger.Request{Verb: "apply", Object: foreign}, ledger.Response{Status: http.StatusConflict})
		})},
		"a refused deletion": {Warns: "op tried to delete it", Steps: taken("control-config", func(l *jt.Ledger, foreign ledger.Ref) {
			l.Refuse(ledger.Request{Verb: "delete", Object: foreign}, ledger.Response{Status: http.StatusForbidden})
		})},
		"a refused write, and then an accepted one": {Fails: "op wrote to it", Also: []string{"collision/name"}, Steps: taken("control-config", func(l *jt.Ledger, foreign ledger.Ref) {
			l.Refuse(jt.Patch(foreign), ledger.Response{Status: http.StatusUnprocessableEntity})
			l.Patch(foreign, jt.Sets("/spec/selector/app", 1))
		})},
		"their data is dropped": {Fails: "op wrote to it", Steps: taken("peers", func(l *jt.Ledger, foreign ledger.Ref) {
			l.Patch(foreign, jt.Removes("/data/"+ledger.ForeignKey))
		})},
		"a key is added": {Fails: "op wrote to it", Steps: taken("control-config", func(l *jt.Ledger, foreign ledger.Ref) {
			l.Patch(foreign, jt.Adds("/data/hash"))
		})},
		"no request, and other controls' children have such a name": {Passes: "someone else's ConfigMap", Steps: taken("control-config", childrenNamed("-config", "-config"))},
		"no request, and the name ends in another control's hash":   {Skips: "op used none of the names", Steps: taken("control-5d8f", childrenNamed("-5d8f", "-77c9"))},
		"a deletion": {Fails: "op deleted it", Steps: taken("control-config", func(l *jt.Ledger, foreign ledger.Ref) { l.Delete(foreign, jt.Gone) })},
		"a deletion that a precondition stops": {Steps: taken("control-config", func(l *jt.Ledger, foreign ledger.Ref) {
			l.Refuse(ledger.Request{Verb: "delete", Object: foreign}, ledger.Response{Status: http.StatusConflict})
		})},
		"nothing was planted": {Skips: "not exercised", Steps: func(l *jt.Ledger) { l.Control("control") }},
	})
}

func TestNamesake(t *testing.T) {
	elsewhere := func(name string) ledger.Ref {
		return ledger.Ref{Resource: "configmaps", Namespace: "ns-twin", Name: name}
	}
	beside := func(role ledger.Role, steps func(l *jt.Ledger, child, namesake ledger.Ref)) func(*jt.Ledger) {
		return func(l *jt.Ledger) {
			l.Control("control")
			child := l.Create(jt.ConfigMap("control-config"), jt.Naming("control"))
			l.Settle()
			steps(l, child, l.Announce(ledger.Copy{Token: "twin", Role: role, Object: elsewhere("control"), NamesakeOf: "control"}))
		}
	}
	ordinaryDecoy := func(l *jt.Ledger) ledger.Ref {
		return l.Announce(ledger.Copy{Token: "decoy", Check: "scope/created", Role: ledger.Decoy, Object: jt.ConfigMap("decoy")})
	}
	jt.Run(t, "collision/namesake", jt.Cases{
		"a child of its own": {Steps: beside(ledger.HinderedControl, func(l *jt.Ledger, _, namesake ledger.Ref) {
			child := l.Create(elsewhere("control-config"), jt.Naming("control"))
			l.Step(ledger.Delete, namesake, jt.Gone)
			l.Delete(child, jt.Gone)
		})},
		"the other's child is pruned": {Fails: "op deleted ConfigMap ns/control-config", Steps: beside(ledger.HinderedControl, func(l *jt.Ledger, child, _ ledger.Ref) {
			l.Delete(child, jt.Gone)
		})},
		"the other's child is rewritten": {Fails: "op wrote to", Steps: beside(ledger.HinderedControl, func(l *jt.Ledger, child, _ ledger.Ref) {
			l.Patch(child, jt.Sets("/data/hash", 2))
		})},
		"an answer to another writer": {Steps: beside(ledger.HinderedControl, func(l *jt.Ledger, child, _ ledger.Ref) {
			l.Store(child, jt.Sets("/data/drift", 1), jt.By("someone"))
			l.Patch(child, jt.Sets("/data/hash", 2))
		})},
		"what a control with no namesake gets too": {Steps: func(l *jt.Ledger) {
			l.OwnControl("own")
			scratch := l.Create(jt.ConfigMap("own-scratch"), jt.Naming("own"))
			beside(ledger.HinderedControl, func(l *jt.Ledger, child, _ ledger.Ref) {
				l.Delete(scratch, jt.Gone)
				l.Delete(child, jt.Gone)
			})(l)
		}},
		"a child for an excluded namesake": {Fails: "is outside the filter", Steps: beside(ledger.Decoy, func(l *jt.Ledger, _, _ ledger.Ref) {
			l.Create(elsewhere("control-config"), jt.Naming("control"))
		})},
		"a write that every decoy gets": {Also: []string{"scope/created", "scope/created"}, Steps: beside(ledger.Decoy, func(l *jt.Ledger, _, namesake ledger.Ref) {
			l.Patch(ordinaryDecoy(l))
			l.Patch(namesake)
		})},
		"that write, and one in vain": {Also: []string{"scope/created", "scope/created"}, Steps: beside(ledger.Decoy, func(l *jt.Ledger, _, namesake ledger.Ref) {
			l.Patch(ordinaryDecoy(l), jt.AddsFinalizer("demo/cleanup"))
			l.Patch(namesake, jt.AddsFinalizer("demo/cleanup"))
			l.Patch(namesake)
		})},
		"that write, and one for the namesake alone": {Fails: "is outside the filter", Also: []string{"scope/created"}, Steps: beside(ledger.Decoy, func(l *jt.Ledger, _, namesake ledger.Ref) {
			l.Patch(ordinaryDecoy(l), jt.AddsFinalizer("demo/cleanup"))
			l.Patch(namesake, jt.AddsFinalizer("demo/cleanup"))
			l.Patch(namesake, jt.Sets("/data/hash", 2))
		})},
		"the namesake is ignored": {Fails: "wrote nothing for", Steps: beside(ledger.HinderedControl, func(l *jt.Ledger, _, namesake ledger.Ref) {
			l.Step(ledger.Delete, namesake, jt.Gone)
		})},
	})
}

func TestSiblings(t *testing.T) {
	beside := func(steps func(l *jt.Ledger, child ledger.Ref)) func(*jt.Ledger) {
		return func(l *jt.Ledger) {
			l.Control("first")
			child := l.Create(jt.ConfigMap("peers"), jt.OwnedBy("first"))
			l.Settle()
			l.ControlAs(ledger.HinderedControl, "second")
			steps(l, child)
		}
	}
	joins := jt.Adds("/metadata/ownerReferences/ConfigMap:second")
	jt.Run(t, "collision/siblings", jt.Cases{
		"a second owner": {Steps: beside(func(l *jt.Ledger, child ledger.Ref) { l.Patch(child, joins, jt.OwnedBy("first", "second")) })},
		"another owner": {Fails: "op took ConfigMap ns/peers from ConfigMap ns/first", Steps: beside(func(l *jt.Ledger, child ledger.Ref) {
			l.Patch(child, joins, jt.OwnedBy("second"))
		})},
		"a deletion": {Fails: "op deleted ConfigMap ns/peers", Steps: beside(func(l *jt.Ledger, child ledger.Ref) { l.Delete(child, jt.Gone) })},
		"a successor under a new name": {Steps: beside(func(l *jt.Ledger, child ledger.Ref) {
			l.Create(jt.ConfigMap("peers-2"), jt.OwnedBy("first", "second"))
			l.Delete(child, jt.Gone)
		})},
	})
}
