package judge_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

func waiving(waivers ...policy.Waiver) func(*policy.Policy) {
	return func(p *policy.Policy) { p.Waivers = waivers }
}

// waivingAll takes the entries that a run prints for its causes.
func waivingAll(earlier judge.Judgement) func(*policy.Policy) {
	var waivers []policy.Waiver
	for _, cause := range earlier.Causes {
		for _, entry := range cause.Waivers {
			var waiver policy.Waiver
			if err := yaml.UnmarshalStrict([]byte(entry), &waiver); err != nil {
				panic(err)
			}
			waivers = append(waivers, waiver)
		}
	}
	return waiving(waivers...)
}

func knowing(earlier judge.Judgement) func(*policy.Policy) {
	return func(p *policy.Policy) { p.Baseline = &policy.Baseline{Causes: judge.AsKnown(earlier.Causes)} }
}

// then adds steps on the object that the first steps have made.
func then(first steps, name string, more func(*jt.Ledger, ledger.Ref)) steps {
	return func(l *jt.Ledger) {
		first(l)
		more(l, jt.ConfigMap(name))
	}
}

func excludedBy(why string) steps {
	return func(l *jt.Ledger) {
		decoy := jt.ConfigMap("decoy1")
		l.Add(ledger.Entry{Copy: &ledger.Copy{Token: decoy.Name, Check: "scope/created", Role: ledger.Decoy, Object: decoy, Why: why}})
		l.Step(ledger.Create, decoy, jt.Excluded)
		l.Patch(decoy, jt.Adds(hash))
	}
}

func droppingFromControl(marks ...pointer.Pointer) steps {
	return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
		var removals []jt.Change
		for _, mark := range marks {
			l.NeighbourPatch(control, jt.Adds(mark))
			removals = append(removals, jt.Removes(mark))
		}
		l.Write(ledger.Request{Verb: "update", Object: control}, removals...)
	})
}

func TestNeitherAWaiverNorABaselineCoversASecondThing(t *testing.T) {
	const label = "/metadata/labels/theirs"
	stamp := toDecoy(jt.Adds(hash))
	for name, c := range map[string]struct {
		was, is steps
		fails   string
	}{
		"another field in the same write": {stamp, toDecoy(jt.Adds(hash), jt.Adds(extra)), "out of scope: patch of ConfigMap (annotation extra)"},
		"another field in a later write": {
			stamp, then(stamp, "decoy1", func(l *jt.Ledger, decoy ledger.Ref) { l.Patch(decoy, jt.Adds(extra)) }), "(annotation extra)",
		},
		"another verb": {stamp, then(stamp, "decoy1", func(l *jt.Ledger, decoy ledger.Ref) { l.Delete(decoy) }), "delete of ConfigMap"},
		"a subresource": {
			stamp, then(stamp, "decoy1", func(l *jt.Ledger, decoy ledger.Ref) { l.Write(status(decoy), jt.Sets(hash, 1)) }), "ConfigMap/status",
		},
		"a bystander": {stamp, then(stamp, "bystander", func(l *jt.Ledger, other ledger.Ref) {
			l.Store(other)
			l.Patch(other, jt.Adds(hash))
		}), "out of scope: patch of ConfigMap (annotation hash)"},
		"another clause of the filter":    {excludedBy("label paused is absent"), excludedBy("namespace does not match a"), "(annotation hash)"},
		"an effect, where there was none": {toDecoy(), stamp, "(annotation hash)"},
		"a loop on the decoy": {
			stamp, then(stamp, "decoy1", func(l *jt.Ledger, decoy ledger.Ref) { l.Loop(jt.Patch(decoy), hash) }), "repeated: patch of ConfigMap (annotation hash)",
		},
		"a finalizer beside a label": {
			droppingFromControl(label), droppingFromControl(label, "/metadata/finalizers/theirs"), "update of ConfigMap (finalizer theirs)",
		},
		"a second loop": {looping(hash), looping(hash, extra), "repeated: patch of ConfigMap (annotation extra)"},
	} {
		earlier := judged("scope/created", c.was, nil)
		for way, accept := range map[string]func(*policy.Policy){"waivers": waivingAll(earlier), "a baseline": knowing(earlier)} {
			t.Run(name+", by "+way, func(t *testing.T) {
				g := NewWithT(t)
				g.Expect(earlier.Verdict).To(Equal(judge.Fail))
				same := judged("scope/created", c.was, accept)
				g.Expect(same.Verdict).To(Equal(judge.Pass), "%q", jt.Messages(same))
				g.Expect(same.Causes).To(HaveExactElements(HaveField("ID", earlier.Causes[0].ID)))
				g.Expect(same.Gone).To(BeEmpty())
				g.Expect(same.UnusedWaivers).To(BeEmpty())

				worse := judged("scope/created", c.is, accept)
				g.Expect(worse.Verdict).To(Equal(judge.Fail))
				g.Expect(causesWith(worse, judge.Fail)).To(HaveExactElements(ContainSubstring(c.fails)))
				for _, accepted := range worse.Causes[1:] {
					g.Expect(accepted.ID).NotTo(Equal(worse.Causes[0].ID))
				}
			})
		}
	}
}

func TestWhatAWaiverCovers(t *testing.T) {
	inStatus := func(l *jt.Ledger) { l.Write(status(l.Decoy("decoy1")), jt.Sets("/status/conditions/2/reason", 1)) }
	for name, c := range map[string]struct {
		waiver policy.Waiver
		covers bool
	}{
		"its subresource":      {policy.Waiver{Check: "scope", Subresource: "status"}, true},
		"any subresource":      {policy.Waiver{Check: "scope/created", Kind: "ConfigMap", Subresource: "*"}, true},
		"the object itself":    {policy.Waiver{Check: "scope", Kind: "ConfigMap"}, false},
		"another check":        {policy.Waiver{Check: "scope/updated", Subresource: "status"}, false},
		"another kind":         {policy.Waiver{Check: "scope", Kind: "Secret", Subresource: "status"}, false},
		"another verb":         {policy.Waiver{Check: "scope", Verbs: []string{"update"}, Subresource: "status"}, false},
		"another target":       {policy.Waiver{Check: "scope", Target: policy.OnChild, Subresource: "status"}, false},
		"a field above":        {policy.Waiver{Check: "scope", Subresource: "status", Fields: []string{"/status"}}, true},
		"a glob":               {policy.Waiver{Check: "scope", Subresource: "status", Fields: []string{"/status/cond*"}}, true},
		"the start of a key":   {policy.Waiver{Check: "scope", Subresource: "status", Fields: []string{"/status/cond"}}, false},
		"the whole object":     {policy.Waiver{Check: "scope", Subresource: "status", Fields: []string{"/"}}, false},
		"its role":             {policy.Waiver{Check: "scope", Subresource: "status", Roles: []policy.Role{policy.OfDecoy}}, true},
		"another role":         {policy.Waiver{Check: "scope", Subresource: "status", Roles: []policy.Role{policy.OfFormerMatch}}, false},
		"its kind of several":  {policy.Waiver{Check: "scope", Subresource: "status", Kinds: []string{"Pod", "ConfigMap"}}, true},
		"other kinds":          {policy.Waiver{Check: "scope", Subresource: "status", Kinds: []string{"Pod", "Secret"}}, false},
		"only warnings":        {policy.Waiver{Check: "scope", Subresource: "status", WarningOnly: true}, false},
		"writes that are idle": {policy.Waiver{Check: "scope", Subresource: "status", ChangesNothing: true}, false},
	} {
		t.Run(name, func(t *testing.T) {
			judgement := judged("scope/created", inStatus, waiving(c.waiver))
			want := judge.Fail
			if c.covers {
				want = judge.Pass
			}
			NewWithT(t).Expect(judgement.Verdict).To(Equal(want))
		})
	}
}

func TestWhatIsLeftOfAWriteIsJudgedAsIfItWereAll(t *testing.T) {
	judgement := judged("preserve/metadata", dropping("1", "finalizers", "labels"), func(p *policy.Policy) {
		p.Waivers = []policy.Waiver{{Check: "preserve", Fields: []string{"/metadata/finalizers"}}}
	})
	NewWithT(t).Expect(jt.Result(judgement, "preserve/metadata")).To(And(HaveField("Verdict", judge.Warn), HaveField("Summary", ContainSubstring(": label "))))
}

func TestAWaiverEarnsNoPassWithoutEvidence(t *testing.T) {
	judgement := judged("scope/created", func(l *jt.Ledger) {
		toDecoy()(l)
		l.Remark("scope/created", ledger.Missing, "no reaction")
	}, waiving(policy.Waiver{Check: "scope", Kind: "ConfigMap"}))
	NewWithT(t).Expect(judgement.Verdict).To(Equal(judge.Inconclusive))
}

func TestWhatMatchesNothingIsPointedOutIfItsCheckRan(t *testing.T) {
	g, clean := NewWithT(t), jt.OnControl(calm)
	waivers := waiving(policy.Waiver{Check: "scope", Kind: "Pod", Reason: "old"}, policy.Waiver{Check: "quiet/idle", Kind: "Pod"})
	g.Expect(judged("scope/created", clean, waivers).UnusedWaivers).To(ConsistOf(`{check: scope, kind: Pod, reason: "old"}`))

	baseline := knowing(judged("scope/created", toDecoy(), nil))
	g.Expect(judged("scope/created", clean, baseline).Gone).To(HaveLen(1))
	g.Expect(judged("size/request", clean, baseline).Gone).To(BeEmpty())
}

func TestAKnownCauseNeedsNoReplayAndConfirmsNoOther(t *testing.T) {
	g, baseline := NewWithT(t), knowing(judged("quiet/per-change", jt.OnControl(burst), nil))
	l := jt.New("quiet/per-change")
	baseline(&l.History.Policy)
	burst(l, l.Control("control"))
	g.Expect(judge.Doubts(l.History)).To(BeEmpty())

	other := func(l *jt.Ledger, control ledger.Ref) {
		l.Repeat(25, time.Millisecond, func(round int) { l.Patch(control, jt.Sets(extra, round)) })
	}
	judgement := judged("quiet/per-change", tries(other, burst, true), baseline)
	g.Expect(judgement.Verdict).To(Equal(judge.Pass))
	g.Expect(causesWith(judgement, judge.Warn)).To(HaveLen(1))
}

func TestABaselineKnowsWhatItsScopeFindingsKeptFromTheOtherRules(t *testing.T) {
	g, onDecoy := NewWithT(t), func(l *jt.Ledger) { l.Loop(jt.Patch(l.Decoy("decoy1")), hash) }
	l := jt.New("scope/created")
	onDecoy(l)
	earlier := l.Finish()
	g.Expect(causesWith(earlier, judge.Fail)).To(HaveLen(1))
	g.Expect(earlier.Unjudged).To(HaveExactElements(And(HaveField("Rule", "quiet"), HaveField("Field", BeEquivalentTo(hash)))))
	g.Expect(judged("scope/created", onDecoy, knowing(earlier)).Verdict).To(Equal(judge.Fail), "the loop shows once the write is known")
	again := judged("scope/created", onDecoy, func(p *policy.Policy) {
		knowing(earlier)(p)
		p.Baseline.Unjudged = earlier.Unjudged
	})
	g.Expect(again.Verdict).To(Equal(judge.Pass))
	g.Expect(causesWith(again, judge.Known)).To(HaveLen(2))
}

func TestFailOnRaisesAWarning(t *testing.T) {
	g, event := NewWithT(t), func(l *jt.Ledger) { l.Write(l.Event(l.Decoy("decoy1"), "Seen")) }
	raising := func(name string) func(*policy.Policy) { return func(p *policy.Policy) { p.FailOn = []string{name} } }
	earlier := judged("scope/created", event, raising("quiet"))
	g.Expect(earlier.Verdict).To(Equal(judge.Pass))
	raised := judged("scope/created", event, raising("scope"))
	g.Expect(raised.Verdict).To(Equal(judge.Fail))

	raisedUnder := func(accept func(*policy.Policy)) judge.Verdict {
		return judged("scope/created", event, func(p *policy.Policy) {
			raising("scope")(p)
			accept(p)
		}).Verdict
	}
	g.Expect(raisedUnder(knowing(raised))).To(Equal(judge.Pass))
	g.Expect(raisedUnder(waivingAll(raised))).To(Equal(judge.Pass))
	g.Expect(raisedUnder(knowing(earlier))).To(Equal(judge.Fail), "the baseline has only a warning")
	renewed := judged("scope/created", event, knowing(earlier))
	g.Expect(raisedUnder(knowing(renewed))).To(Equal(judge.Fail), "the baseline has only a known warning")
}
