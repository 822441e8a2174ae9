package judge_test

import (
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

const (
	hash  pointer.Pointer = "/metadata/annotations/hash"
	extra pointer.Pointer = "/metadata/annotations/extra"
)

type steps = func(*jt.Ledger)

// judged runs one check under a policy that edit may change.
func judged(check string, act steps, edit func(*policy.Policy)) judge.Judgement {
	l := jt.New(check)
	if edit != nil {
		edit(&l.History.Policy)
	}
	act(l)
	return l.Finish()
}

func causesWith(judgement judge.Judgement, verdict judge.Verdict) (says []string) {
	for _, cause := range judgement.Causes {
		if cause.Verdict == verdict {
			says = append(says, cause.Says)
		}
	}
	return says
}

func toDecoy(changes ...jt.Change) steps {
	return func(l *jt.Ledger) { l.Patch(l.Decoy("decoy1"), changes...) }
}

func status(ref ledger.Ref) ledger.Request {
	return ledger.Request{Verb: "patch", Object: ref, Subresource: "status"}
}

// dropping has the operator update a child on which another writer has set a label and a finalizer.
func dropping(number string, kinds ...string) steps {
	return func(l *jt.Ledger) {
		l.Control("control")
		child := l.Create(jt.ConfigMap("child"), jt.OwnedBy("control"))
		mark := func(kind string) pointer.Pointer {
			return pointer.To("metadata", kind, "other.handsoff.test/mark-"+number)
		}
		l.AddStep(ledger.Step{Action: ledger.Plant, Object: child}, jt.Adds(mark("labels")), jt.Adds(mark("finalizers")))
		var changes []jt.Change
		for _, kind := range kinds {
			changes = append(changes, jt.Removes(mark(kind)))
		}
		l.Write(ledger.Request{Verb: "update", Object: child}, changes...)
	}
}

func looping(fields ...pointer.Pointer) steps {
	return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
		l.Repeat(18, time.Second, func(round int) {
			for _, field := range fields {
				l.Patch(control, jt.Stamps(field, round))
			}
		})
	})
}

func TestOneWriteToManyObjectsIsOneCause(t *testing.T) {
	g := NewWithT(t)
	judgement := judged("scope/created", func(l *jt.Ledger) {
		l.Patch(l.Decoy("decoy1"), jt.Adds(hash), jt.Adds("/metadata/labels/seen"))
		second := l.Decoy("decoy2")
		l.Refuse(jt.Patch(second), ledger.Response{Status: http.StatusConflict})
		l.Patch(second, jt.Adds(hash))
		l.Store(jt.ConfigMap("bystander"))
		l.Patch(jt.ConfigMap("bystander"), jt.Adds(hash))
		l.Patch(second, jt.Adds(extra))
	}, nil)
	g.Expect(judgement.Causes).To(HaveExactElements(
		And(
			HaveField("Says", "out of scope: patch of ConfigMap (annotation hash, label seen)"), HaveField("Objects", 3),
			HaveField("Checks", ConsistOf("scope/created", "scope/bystanders")),
		),
		And(
			HaveField("Says", "out of scope: patch of ConfigMap (annotation extra)"),
			HaveField("Findings", HaveExactElements(HaveField("Timeline", HaveExactElements(HaveField("Effect", "adds annotation extra"))))),
		),
	))
}

func TestACauseKeepsItsIDFromRunToRun(t *testing.T) {
	keyed := func(token, key string) steps {
		return func(l *jt.Ledger) { l.Patch(l.Decoy(token), jt.Adds(pointer.To("data", key))) }
	}
	inStatus := func(paths ...pointer.Pointer) steps {
		return func(l *jt.Ledger) {
			decoy := l.Decoy("decoy1")
			for _, path := range paths {
				l.Write(status(decoy), jt.Adds(path))
			}
		}
	}
	const token = "leak4f2a9c81d07be653"
	var secrets redact.Secrets
	secrets.Add(token)
	afterWork := jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
		l.Patch(control, jt.Adds(extra))
		l.Loop(jt.Patch(control), hash)
	})
	for name, runs := range map[string][2]steps{
		"a token":                {keyed("qx7abbb", "for-qx7abbb"), keyed("mz2accc", "for-mz2accc")},
		"a count":                {keyed("decoy1", "entry-9"), keyed("decoy1", "entry-112")},
		"a generated name":       {keyed("decoy1", "pod-x7k2p"), keyed("decoy1", "pod-bqzlm")},
		"a credential, masked":   {keyed("decoy1", token), keyed("decoy1", secrets.Alias(token))},
		"a uid":                  {keyed("decoy1", "0a1b2c3d-abcd-4e5f-8a9b-0c1d2e3f4a5b"), keyed("decoy1", "ffeeddcc-1234-4abc-bbbb-aabbccddeeff")},
		"a mark's number":        {dropping("1", "labels"), dropping("27", "labels")},
		"which status changed":   {inStatus("/status/conditions/0/status"), inStatus("/status/conditions/-", "/status/ready")},
		"the work before a loop": {looping(hash), afterWork},
		"a loop or a burst":      {looping("/data/count"), jt.OnControl(burst)},
	} {
		t.Run(name, func(t *testing.T) {
			first, second := judged("scope/created", runs[0], nil), judged("scope/created", runs[1], nil)
			NewWithT(t).Expect(first.Causes).To(HaveLen(1))
			NewWithT(t).Expect(second.Causes).To(HaveExactElements(HaveField("ID", first.Causes[0].ID)))
		})
	}
}

func TestTheWorstCauseComesFirst(t *testing.T) {
	judgement := judged("scope/created", func(l *jt.Ledger) {
		decoy := l.Decoy("decoy1")
		l.Write(l.Event(decoy, "Seen"))
		looping(hash)(l)
		l.Patch(decoy, jt.Adds(extra))
	}, nil)
	NewWithT(t).Expect(judgement.Causes).To(HaveExactElements(
		HaveField("Says", HavePrefix("out of scope: patch")), HaveField("Says", HavePrefix("repeated")), HaveField("Verdict", judge.Warn),
	))
}
