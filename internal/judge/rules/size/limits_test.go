package size_test

import (
	"net/http"
	"testing"
	"time"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

const annotationLimit = 64 << 10

func refusedAsTooLarge(l *jt.Ledger, request ledger.Request, message string) {
	l.Refuse(request, ledger.Response{Status: http.StatusUnprocessableEntity, TooLarge: true, Message: message})
}

func TestTheLimitOnAnnotations(t *testing.T) {
	two := func(first func(*jt.Ledger, ledger.Ref, ...jt.Change)) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			first(l, control, annotates("first", 40_000))
			l.Patch(control, annotates("second", 40_000))
		})
	}
	jt.Run(t, "size/annotations", jt.Cases{
		"none": {Passes: "it wrote no annotation", Steps: func(l *jt.Ledger) { l.Patch(l.Control("control"), jt.Adds("/data/key")) }},
		"at the limit": {Passes: "at most 65,536 B of its annotations on one object", Steps: func(l *jt.Ledger) {
			l.Patch(l.Control("control"), annotates("big", annotationLimit))
		}},
		"over it": {Fails: "op put 65,537 B of annotations on ConfigMap ns/control, over limits.annotationBytes of 65,536 B", Steps: func(l *jt.Ledger) {
			l.Patch(l.Control("control"), annotates("big", annotationLimit+1))
		}},
		"over it, on a new object": {Fails: "on ConfigMap ns/own", Steps: func(l *jt.Ledger) { l.Create(jt.ConfigMap("own"), annotates("big", 70_000)) }},
		"over it, where the profile raises it for the resource": {Steps: func(l *jt.Ledger) {
			l.History.Policy.Limits.Resources = map[string]policy.Sizes{"configmaps": {AnnotationBytes: 70_000}}
			l.Patch(l.Control("control"), annotates("big", 70_000))
		}},
		"two of its own":               {Steps: two((*jt.Ledger).Patch), Fails: "80,000 B of annotations"},
		"its own beside a neighbour's": {Steps: two((*jt.Ledger).NeighbourPatch), Passes: "at most 40,000 B"},
		"a write that is refused for its annotations": {Fails: "op sent a write that the API server refused as too large (422)", Steps: func(l *jt.Ledger) {
			refusedAsTooLarge(l, jt.Patch(l.Control("control")), "metadata.annotations: Too long")
		}},
		"one that is refused for its data": {Check: "size/request", Fails: "refused as too large", Steps: func(l *jt.Ledger) {
			refusedAsTooLarge(l, jt.Patch(l.Control("control")), "data: Too long")
		}},
	})
}

func TestLargeInput(t *testing.T) {
	jt.Run(t, "size/large-input", jt.Cases{
		"a hash of it in an annotation": {Passes: "an input of 300,000 B drew no refusal and no large annotation", Steps: func(l *jt.Ledger) {
			l.Patch(l.LargeControl(), annotates("hash", 64))
		}},
		"a copy of it in an annotation": {Fails: "given a large input, op put 200,000 B of annotations", Steps: func(l *jt.Ledger) {
			l.Patch(l.LargeControl(), annotates("copy", 200_000))
		}},
		"a copy of it in a child": {Steps: func(l *jt.Ledger) {
			l.LargeControl()
			child := l.Create(jt.ConfigMap("child"), jt.OwnedBy("large"))
			l.Write(ledger.Request{Verb: "patch", Object: child, Bytes: 100_000}, jt.Grows(100_000))
		}},
		"refusals, which are no loop": {Fails: "given a large input, op sent a write that the API server refused as too large", Steps: func(l *jt.Ledger) {
			large := l.LargeControl()
			l.Repeat(20, time.Second, func(int) { refusedAsTooLarge(l, jt.Patch(large), "") })
		}},
		"no write": {Skips: "not exercised: op wrote nothing for the large input", Steps: func(l *jt.Ledger) { l.LargeControl() }},
	})
}

func TestOutbiddingANeighbour(t *testing.T) {
	// In each turn the neighbour adds 100 bytes, and the operator answers with a body that is 100 bytes larger.
	turns := func(l *jt.Ledger, control ledger.Ref, count, added int) {
		for turn := range count {
			l.NeighbourPatch(control, jt.Grows(100), jt.Sets("/data/theirs", turn))
			l.Write(ledger.Request{Verb: "update", Object: control, Bytes: 100 * (turn + 1)}, jt.Grows(added), jt.Sets("/data/own", turn))
		}
	}
	plays := func(count, added int) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) { turns(l, control, count, added) })
	}
	jt.Run(t, "size/neighbours", jt.Cases{
		"eight answers that grow": {
			Steps: plays(8, 100), Fails: "op and a neighbour grew each other's writes from 100 B to 800 B with no new input, on ConfigMap ns/control",
		},
		"seven": {Steps: plays(7, 100), Passes: "its writes came to rest beside other"},
		"eight that only carry the neighbour's data": {Steps: plays(8, 0)},
		"eight, with an edit in between": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			turns(l, control, 4, 100)
			l.Step(ledger.Edit, control, jt.Sets("/data/key", 1))
			turns(l, control, 4, 100)
		})},
		"eight, and then an edit": {Fails: "grew each other's writes", Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			turns(l, control, 8, 100)
			l.Step(ledger.Edit, control, jt.Sets("/data/key", 1))
			turns(l, control, 1, 100)
		})},
		"two, until the neighbour is refused": {Fails: "from 100 B to 200 B", Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			turns(l, control, 2, 100)
			refusedAsTooLarge(l, ledger.Request{Operator: jt.Neighbour, Verb: "patch", Object: control}, "")
		})},
	})
}

func TestTheTextOfAPass(t *testing.T) {
	jt.Run(t, "size/request", jt.Cases{
		"requests": {
			Passes: "3 writes; largest patch 60 B, largest create or update 900 B, and 300,100 B where it carried the large input",
			Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
				l.Patch(control)
				l.Write(ledger.Request{Verb: "update", Object: control, Bytes: 900})
				l.Add(ledger.Entry{Copy: &ledger.Copy{Token: "large", Check: "size/large-input", Role: ledger.LargeControl, Object: jt.ConfigMap("large")}})
				l.Step(ledger.Create, jt.ConfigMap("large"), jt.Matching, jt.Grows(299_500))
				l.Write(ledger.Request{Verb: "update", Object: jt.ConfigMap("large"), Bytes: 300_100})
			}),
		},
	})
	jt.Run(t, "size/growth", jt.Cases{
		"growth": {Steps: patches(func(int) int { return 0 }), Passes: "level over 60 edits, at 560 B stored and 60 B a request"},
	})
}
