package judge_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// underEither runs a test with the printed waivers of a run, and with that run as the baseline.
func underEither(t *testing.T, name string, earlier judge.Judgement, test func(g Gomega, accept func(*policy.Policy))) {
	t.Run(name+", by waivers", func(t *testing.T) { test(NewWithT(t), waivingAll(earlier)) })
	t.Run(name+", by a baseline", func(t *testing.T) { test(NewWithT(t), knowing(earlier)) })
}

// The objects of each role fail the same clause of the filter, so that nothing else tells them apart.
func decoy(l *jt.Ledger) ledger.Ref {
	return l.Announce(ledger.Copy{Token: "decoy1", Role: ledger.Decoy, Object: jt.ConfigMap("decoy1"), Why: "label is absent"})
}

func formerMatch(l *jt.Ledger) ledger.Ref {
	control := l.Control("former")
	l.Step(ledger.Unmatch, control, jt.Excluded)
	l.Settle()
	return control
}

func bystander(l *jt.Ledger) ledger.Ref {
	l.Store(jt.ConfigMap("bystander"), jt.Excluded)
	return jt.ConfigMap("bystander")
}

func marks(create func(*jt.Ledger) ledger.Ref) steps {
	return func(l *jt.Ledger) { l.Patch(create(l), jt.Adds(hash)) }
}

func TestTheSameWriteToAnotherKindOfObjectIsNew(t *testing.T) {
	writes := map[string]steps{}
	for role, create := range map[string]func(*jt.Ledger) ledger.Ref{"a decoy": decoy, "a former match": formerMatch, "a bystander": bystander} {
		writes[role] = marks(create)
		writes["the child of "+role] = func(l *jt.Ledger) { l.Create(jt.ConfigMap("child"), jt.OwnedBy(create(l).Name)) }
	}
	for was, known := range writes {
		earlier := judged("scope/created", known, nil)
		for is, write := range writes {
			underEither(t, is+" after "+was, earlier, func(g Gomega, accept func(*policy.Policy)) {
				g.Expect(earlier.Verdict).To(Equal(judge.Fail))
				want := judge.Fail
				if is == was {
					want = judge.Pass
				}
				g.Expect(judged("scope/created", write, accept).Verdict).To(Equal(want))
			})
		}
	}
}

func TestALoopOnControlsDoesNotCoverOneOnDecoys(t *testing.T) {
	onControl := then(looping(hash), "decoy1", func(l *jt.Ledger, _ ledger.Ref) { toDecoy(jt.Adds(hash))(l) })
	onBoth := then(onControl, "decoy1", func(l *jt.Ledger, decoy ledger.Ref) { l.Loop(jt.Patch(decoy), hash) })
	underEither(t, "a loop", judged("scope/created", onControl, nil), func(g Gomega, accept func(*policy.Policy)) {
		g.Expect(judged("scope/created", onControl, accept).Verdict).To(Equal(judge.Pass))
		g.Expect(causesWith(judged("scope/created", onBoth, accept), judge.Fail)).To(ConsistOf(HavePrefix("repeated")))
	})
}

func burstOf(writes int) steps {
	return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
		l.Repeat(writes, time.Millisecond, func(round int) { l.Patch(control, jt.Sets("/data/count", round)) })
	})
}

func floodOf(events int) steps {
	return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
		l.Repeat(events, time.Millisecond, func(int) { l.Write(l.Event(control, "Synced")) })
	})
}

func patchOf(kib int) steps {
	return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
		l.Write(ledger.Request{Verb: "patch", Object: control, Bytes: kib << 10}, jt.Adds("/data/dump"))
	})
}

func annotationOf(kib int) steps {
	return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
		l.Patch(control, jt.Adds(hash), func(v *ledger.Version) { v.Annotations = map[string]int{"hash": kib << 10} })
	})
}

func leakOf(bytes, edits int) steps {
	return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
		for edit := range edits {
			l.Step(ledger.SeriesEdit, control, jt.Grows(0))
			l.Patch(control, jt.Sets("/data/history", edit), jt.Grows(bytes))
		}
		l.Step(ledger.Measure, control)
	})
}

func timerOf(pause time.Duration) steps {
	return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
		l.Settle()
		l.Repeat(18, pause, func(int) { l.Patch(control) })
	})
}

func TestWhatHasGotWorseIsNew(t *testing.T) {
	tooLarge := jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
		l.Refuse(jt.Patch(control), ledger.Response{Status: http.StatusRequestEntityTooLarge, TooLarge: true})
	})
	eventLoop := jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
		l.Repeat(18, time.Second, func(int) { l.Write(l.Event(control, "Synced")) })
	})
	for name, c := range map[string]struct {
		check              string
		was, varied, worse steps
		inBaseline         string
	}{
		"a loop after a burst":         {"quiet/idle", burstOf(25), burstOf(21), looping("/data/count"), "with a bound"},
		"a loop of Events":             {"events/idle", floodOf(25), floodOf(21), eventLoop, "with a bound"},
		"a longer burst":               {"quiet/per-change", burstOf(25), burstOf(45), burstOf(100), "of 25, and now that is 100"},
		"a longer flood":               {"events/per-change", floodOf(25), floodOf(45), floodOf(100), "of 25, and now that is 100"},
		"a larger patch":               {"size/request", patchOf(40), patchOf(60), patchOf(200), "of 40960, and now that is 204800"},
		"a patch that is refused":      {"size/request", patchOf(40), patchOf(33), tooLarge, "with a bound"},
		"larger annotations":           {"size/annotations", annotationOf(70), annotationOf(90), annotationOf(250), "of 71680"},
		"a quicker leak":               {"size/growth", leakOf(10, 60), leakOf(12, 300), leakOf(100, 60), "of 10, and now that is 100"},
		"a failure after a warning":    {"quiet/idle", timerOf(15 * time.Second), timerOf(20 * time.Second), timerOf(time.Second), "only as a warning"},
		"a former match, then a decoy": {"scope/created", marks(formerMatch), marks(formerMatch), marks(decoy), "for a former-match, and not for a decoy"},
	} {
		earlier := judged(c.check, c.was, nil)
		underEither(t, name, earlier, func(g Gomega, accept func(*policy.Policy)) {
			g.Expect(earlier.Causes).NotTo(BeEmpty())
			varied := judged(c.check, c.varied, accept)
			g.Expect(varied.Causes).To(HaveEach(HaveField("Verdict", BeElementOf(judge.Known, judge.Waived))))
			g.Expect(judged(c.check, c.worse, accept).Verdict).To(Equal(judge.Fail))
		})
		NewWithT(t).Expect(judged(c.check, c.worse, knowing(earlier)).Causes).To(ContainElement(HaveField("InBaseline", ContainSubstring(c.inBaseline))), name)
	}
}

func TestALoopCoversTheBurstThatItIsWhenCutShort(t *testing.T) {
	underEither(t, "a burst", judged("quiet/idle", looping("/data/count"), nil), func(g Gomega, accept func(*policy.Policy)) {
		g.Expect(judged("quiet/per-change", burstOf(300), accept).Verdict).To(Equal(judge.Pass))
	})
}

func TestWhatShowedInOneOfTwoTriesIsNoKnownFailure(t *testing.T) {
	g, once, twice := NewWithT(t), tries(burst, calm, true), tries(burst, burst, true)
	warned, failed := judged("quiet/per-change", once, nil), judged("quiet/per-change", twice, nil)
	g.Expect(warned.Verdict).To(Equal(judge.Pass))
	g.Expect(judged("quiet/per-change", once, knowing(warned)).Verdict).To(Equal(judge.Pass))
	g.Expect(judged("quiet/per-change", once, knowing(failed)).Verdict).To(Equal(judge.Pass))
	g.Expect(judged("quiet/per-change", twice, knowing(warned)).Verdict).To(Equal(judge.Fail))
}

// takingOver has the operator take someone else's objects for its children. Each write is a verb and a kind.
func takingOver(field pointer.Pointer, writes ...string) steps {
	return func(l *jt.Ledger) {
		l.ControlAs(ledger.HinderedControl, "control")
		for i, write := range writes {
			verb, kind, _ := strings.Cut(write, " ")
			foreign := ledger.Ref{Resource: strings.ToLower(kind) + "s", Namespace: "ns", Name: fmt.Sprint("control-", i)}
			l.Add(ledger.Entry{Tracked: &ledger.Tracked{Resource: foreign, Kind: kind}})
			l.Add(ledger.Entry{Place: &ledger.Place{Object: foreign, Part: ledger.Foreign, Token: "control"}})
			l.Step(ledger.Create, foreign, jt.Grows(0))
			l.Write(ledger.Request{Verb: verb, Object: foreign}, jt.Adds("/metadata/ownerReferences/ConfigMap:control"), jt.Sets(field, i))
		}
	}
}

func TestOneMissingTestOfOwnershipIsOneCause(t *testing.T) {
	const check = "collision/name"
	g, known := NewWithT(t), []string{"update Service", "patch Secret", "update Role", "delete Role"}
	earlier := judged(check, takingOver("/spec/a", known...), nil)
	g.Expect(earlier.Causes).To(HaveExactElements(And(
		HaveField("Says", "no test of ownership: writes to someone else's Role, Secret and Service"),
		HaveField("Waivers", ConsistOf(`{check: collision/name, verbs: [delete, patch, update], kinds: [Role, Secret, Service], target: other, reason: ""}`)),
		HaveField("ID", judged(check, takingOver("/spec/b", "patch Job"), nil).Causes[0].ID),
	)))
	underEither(t, "a further kind", earlier, func(g Gomega, accept func(*policy.Policy)) {
		g.Expect(judged(check, takingOver("/spec/b", known...), accept).Verdict).To(Equal(judge.Pass))
		further := judged(check, takingOver("/spec/a", append(known, "update Job")...), accept)
		g.Expect(causesWith(further, judge.Fail)).To(ConsistOf("no test of ownership: writes to someone else's Job"))
	})
}

func TestAnAcceptedLoopExcusesOnlyItsOwnWrites(t *testing.T) {
	const seen pointer.Pointer = "/status/seen"
	// Each loop is on a control of its own, after the steps.
	stamping := func(l *jt.Ledger, control ledger.Ref) { l.Loop(jt.Patch(control), seen) }
	posting := func(l *jt.Ledger, control ledger.Ref) {
		l.Repeat(18, time.Second, func(int) { l.Write(l.Event(control, "Checked")) })
	}
	atResyncs := func(field pointer.Pointer) steps {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Repeat(4, time.Second, func(pass int) {
				l.Settle()
				l.Resync(control)
				l.Patch(control, jt.Sets(field, pass))
			})
		})
	}
	inABurst := func(field pointer.Pointer) steps {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Repeat(25, time.Millisecond, func(round int) { l.Patch(control, jt.Sets(field, round)) })
		})
	}
	inAFlood := func(reason string) steps {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Repeat(25, time.Millisecond, func(int) { l.Write(l.Event(control, reason)) })
		})
	}
	for check, c := range map[string]struct {
		loop       func(*jt.Ledger, ledger.Ref)
		own, other steps
	}{
		"resync/unchanged":  {stamping, atResyncs(seen), atResyncs("/status/passes")},
		"quiet/per-change":  {stamping, inABurst(seen), inABurst("/data/count")},
		"events/per-change": {posting, inAFlood("Checked"), inAFlood("Synced")},
	} {
		besideTheLoop := func(first steps) steps {
			return func(l *jt.Ledger) {
				first(l)
				looper := l.OwnControl("looper")
				l.Idle()
				c.loop(l, looper)
			}
		}
		earlier := judged(check, besideTheLoop(c.own), nil)
		underEither(t, check, earlier, func(g Gomega, accept func(*policy.Policy)) {
			g.Expect(jt.Charged(earlier)).To(ConsistOf(HaveSuffix("/idle")))
			g.Expect(judged(check, besideTheLoop(c.own), accept).Verdict).To(Equal(judge.Pass))
			g.Expect(jt.Result(judged(check, besideTheLoop(c.other), accept), check).Verdict).To(Equal(judge.Fail))
		})
	}
}
