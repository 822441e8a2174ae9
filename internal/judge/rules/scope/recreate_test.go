package scope_test

import (
	"net/http"
	"testing"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// anew makes it another object of the same name.
func anew(v *ledger.Version) {
	*v = ledger.Version{Object: v.Object, UID: v.UID + "'", ResourceVersion: v.ResourceVersion, Bytes: v.Bytes}
}

func TestAnObjectIsNotTheOperatorsForHavingTheNameOfOne(t *testing.T) {
	settings := jt.ConfigMap("settings")
	untracked := ledger.Ref{Group: "metrics.example", Resource: "rules", Name: "settings"}
	jt.Run(t, "scope/bystanders", jt.Cases{
		"it deletes another's, and makes its own": {Fails: "op deleted it", Steps: func(l *jt.Ledger) {
			l.Store(settings)
			l.Delete(settings, jt.Gone)
			l.Create(settings, anew)
			l.Patch(settings, jt.Sets("/data/a", 1))
		}},
		"it does so before the harness's own watch shows either": {Fails: "op deleted it", Steps: func(l *jt.Ledger) {
			l.Store(settings)
			l.Delete(settings)
			create := l.Send(ledger.Request{Verb: "create", Object: settings})
			l.Store(settings, jt.Gone)
			l.Store(settings, anew)
			l.Answer(create, http.StatusCreated, settings)
		}},
		"it writes to another's, and later takes the free name": {Fails: "op wrote to it", Steps: func(l *jt.Ledger) {
			l.Store(settings)
			l.Patch(settings, jt.Sets("/data/a", 1))
			l.Store(settings, jt.Gone)
			l.Create(settings, anew)
		}},
		"it writes to another's that has taken the name of its own": {Fails: "op wrote to it", Steps: func(l *jt.Ledger) {
			l.Create(settings)
			l.Delete(settings, jt.Gone)
			l.Store(settings, anew)
			l.Patch(settings, jt.Sets("/data/a", 1))
		}},
		"it replaces one of a kind that cannot be listed": {Fails: "op deleted it", Steps: func(l *jt.Ledger) {
			l.Delete(untracked)
			create := l.Send(ledger.Request{Verb: "create", Object: untracked})
			l.Add(ledger.Entry{Response: &ledger.Response{Request: create, Status: http.StatusCreated, Objects: []ledger.Item{{Name: "settings"}}}})
		}},
		"it replaces its own": {Steps: func(l *jt.Ledger) {
			l.Create(settings)
			l.Delete(settings, jt.Gone)
			l.Create(settings, anew)
			l.Delete(settings, jt.Gone)
		}},
		"it makes sure that the name is free": {Steps: func(l *jt.Ledger) {
			l.Refuse(ledger.Request{Verb: "delete", Object: settings}, ledger.Response{Status: http.StatusNotFound})
			l.Create(settings)
		}},
	})
}
