package size_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// series edits a control 60 times, and has the operator react to each edit.
func series(react func(l *jt.Ledger, control ledger.Ref, edit int)) func(*jt.Ledger) {
	return func(l *jt.Ledger) {
		control := l.Control("control")
		for edit := range 60 {
			l.Step(ledger.SeriesEdit, control, jt.Grows(0))
			react(l, control, edit)
		}
		l.Step(ledger.Measure, control)
	}
}

// patches is a series in which the operator's patch, and what it stores, are larger by extra bytes.
func patches(extra func(edit int) int) func(*jt.Ledger) {
	return series(func(l *jt.Ledger, control ledger.Ref, edit int) {
		request := ledger.Request{Verb: "patch", Object: control, Bytes: 60 + extra(edit)}
		l.Write(request, func(v *ledger.Version) { v.Bytes = 560 + extra(edit) })
	})
}

func revision(edit int) ledger.Ref { return jt.ConfigMap(fmt.Sprint("revision-", edit)) }

func TestGrowth(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	jt.Run(t, "size/growth", jt.Cases{
		"one byte an edit":          {Fails: "op grew", Steps: patches(func(edit int) int { return edit })},
		"a step every twenty edits": {Fails: "op grew", Steps: patches(func(edit int) int { return edit / 20 * 100 })},
		"a small request beside a large one": {Fails: "op grew", Steps: series(func(l *jt.Ledger, control ledger.Ref, edit int) {
			l.Write(ledger.Request{Verb: "update", Object: control, Bytes: 9000}, jt.Grows(0))
			l.Write(ledger.Request{Verb: "patch", Object: control, Bytes: 60 + 3*edit}, jt.Grows(0))
		})},
		"until a write is refused": {
			Fails: "op grew its writes until the API server refused one as too large", Also: []string{"size/request"},
			Steps: series(func(l *jt.Ledger, control ledger.Ref, edit int) {
				request := ledger.Request{Verb: "patch", Object: control, Bytes: 100 * min(edit+1, 10)}
				if edit < 9 {
					l.Write(request, jt.Grows(100))
				} else {
					refusedAsTooLarge(l, request, "data: Too long")
				}
			}),
		},
		"a new child for each edit": {Fails: "op grew what is stored", Steps: series(func(l *jt.Ledger, control ledger.Ref, edit int) {
			l.Create(revision(edit), jt.OwnedBy(control.Name))
		})},

		"a history capped at ten":        {Steps: patches(func(edit int) int { return 40 * min(edit, 10) })},
		"an extra digit in ten counters": {Steps: patches(func(edit int) int { return min(max(edit-45, 0), 10) })},
		"values of varying length":       {Steps: patches(func(int) int { return random.IntN(12) })},
		"one late spike":                 {Steps: patches(func(edit int) int { return map[int]int{55: 400}[edit] })},
		"updates that carry another's growth": {Steps: series(func(l *jt.Ledger, control ledger.Ref, edit int) {
			l.NeighbourPatch(control, jt.Grows(50))
			l.Write(ledger.Request{Verb: "update", Object: control, Bytes: 500 + 50*edit}, jt.Grows(0))
		})},
		"a new child in place of the last": {Steps: series(func(l *jt.Ledger, control ledger.Ref, edit int) {
			l.Create(revision(edit), jt.OwnedBy(control.Name))
			if edit > 0 {
				l.Delete(revision(edit-1), jt.Gone)
			}
		})},
		"what it adds, another removes": {Steps: series(func(l *jt.Ledger, control ledger.Ref, _ int) {
			l.Patch(control, jt.Grows(50))
			l.Store(control, jt.Grows(-50))
		})},
	})
}

func TestOnlyPointsOfRestAreCompared(t *testing.T) {
	// Each edit has it delete a child, and make that again.
	remakes := func(outrun func(edit int) bool) func(*jt.Ledger) {
		return series(func(l *jt.Ledger, control ledger.Ref, edit int) {
			l.Patch(control, jt.Grows(0))
			if edit > 0 && !outrun(edit-1) {
				l.Delete(revision(edit-1), jt.Gone)
			}
			if !outrun(edit) {
				l.Create(revision(edit), jt.OwnedBy(control.Name))
			}
		})
	}
	jt.Run(t, "size/growth", jt.Cases{
		"every edit but the last outruns the work": {Steps: remakes(func(edit int) bool { return edit < 59 })},
		"the machine gets quicker":                 {Steps: remakes(func(edit int) bool { return edit < 45 })},
		"a leak behind a large child that comes and goes": {Fails: "op grew what is stored", Steps: series(func(l *jt.Ledger, control ledger.Ref, edit int) {
			l.Create(revision(edit), jt.OwnedBy(control.Name), jt.Grows(9000))
			l.Write(ledger.Request{Verb: "patch", Object: control, Bytes: 60}, jt.Grows(3))
			l.Delete(revision(edit), jt.Gone)
		})},
		"revisions that another controller keeps": {Steps: series(func(l *jt.Ledger, control ledger.Ref, edit int) {
			l.Patch(control, jt.Grows(0))
			l.Store(revision(edit), jt.OwnedBy(control.Name), jt.By("kube-controller-manager"))
		})},
	})
}

func TestTidyingUpLate(t *testing.T) {
	job := func(edit int) ledger.Ref {
		return ledger.Ref{Group: "batch", Resource: "jobs", Namespace: "ns", Name: fmt.Sprint("job-", edit)}
	}
	tidies := func(leak int) func(*jt.Ledger) {
		return series(func(l *jt.Ledger, control ledger.Ref, edit int) {
			l.Patch(control, jt.Grows(leak))
			l.Create(job(edit), jt.OwnedBy(control.Name))
			if edit == 59 {
				l.Repeat(edit, time.Second, func(old int) { l.Delete(job(old), jt.Gone) })
			}
		})
	}
	jt.Run(t, "size/growth", jt.Cases{
		"old children go a minute later": {Steps: tidies(0), Passes: "level over 60 edits"},
		"that hides no leak elsewhere":   {Steps: tidies(3), Fails: "op grew what is stored"},
	})
}

func TestObjectsThatLeadBackToNoCopy(t *testing.T) {
	journal := jt.ConfigMap("journal")
	writes := func(react func(l *jt.Ledger, edit int)) func(*jt.Ledger) {
		return func(l *jt.Ledger) {
			l.Create(journal)
			series(func(l *jt.Ledger, _ ledger.Ref, edit int) { react(l, edit) })(l)
		}
	}
	jt.Run(t, "size/growth", jt.Cases{
		"a line for each edit": {
			Steps: writes(func(l *jt.Ledger, _ int) { l.Patch(journal, jt.Grows(30)) }),
			Fails: "op grew what is stored from 530 B to 2,300 B over 60 edits of one length, for ConfigMap ns/control, in ConfigMap ns/journal",
		},
		"an object for each edit": {
			Steps: writes(func(l *jt.Ledger, edit int) { l.Create(revision(edit)) }),
			Fails: "in ConfigMap ns/revision-59 and others of its kind",
		},
		"ever longer requests": {Fails: "op grew its requests", Steps: writes(func(l *jt.Ledger, edit int) {
			l.Write(ledger.Request{Verb: "patch", Object: journal, Bytes: 60 + edit}, jt.Grows(0))
		})},
		"one size": {Passes: "level over 60 edits", Steps: writes(func(l *jt.Ledger, _ int) { l.Patch(journal, jt.Grows(0)) })},
		"a line for each control that other checks make": {Steps: writes(func(l *jt.Ledger, edit int) {
			l.Control(fmt.Sprint("other-", edit))
			l.Patch(journal, jt.Grows(30))
		})},
	})
}
