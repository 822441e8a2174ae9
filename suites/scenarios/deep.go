package scenarios

import (
	"sync"

	"github.com/handsoff-e2e/handsoff/internal/judge/deep"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

// atOnce is how many fields or faults share their rounds. More would not be quicker on a few cores, and would leave more in doubt after an exit.
const atOnce = 8

// deepWatch is what the deep checks have learnt of one watch. They run one at a time.
type deepWatch struct {
	// references are the trials that met no fault.
	references map[cause][]*trial
	// heaviest names the fields whose edit is also given each fault.
	heaviest []string
}

func deepChecks() []rounds.Scenario {
	var watches sync.Map
	sharing := func(run func(*rounds.Stage, *deepWatch)) func(*rounds.Stage) {
		return func(s *rounds.Stage) {
			shared, _ := watches.LoadOrStore(s.Watch, &deepWatch{references: map[cause][]*trial{}})
			run(s, shared.(*deepWatch))
		}
	}
	inject := func(kind deep.Kind, plan func(injector, deep.Kind) []deep.Fault) func(*rounds.Stage) {
		return sharing(func(s *rounds.Stage, shared *deepWatch) {
			needsWrites(s)
			if kind == deep.ExpiredWatch {
				// The new list may take another path than an event does.
				CreateLastingDecoys(s)
			}
			takeTurn(s)
			injector{s, shared}.tryAll(kind, plan)
		})
	}
	strike := func(kind deep.Kind) func(*rounds.Stage) { return inject(kind, planForWrites) }
	disturb := func(kind deep.Kind) func(*rounds.Stage) { return inject(kind, planDisturbances) }
	return []rounds.Scenario{
		{ID: "deep/fields", Says: "each field can be set, changed and removed, and an edited object gets the children of a new one", Run: sharing(everyField)},
		{ID: "deep/kill", Says: "killed after any write, the operator finishes its work", Run: strike(deep.Kill)},
		{ID: "deep/refusals", Says: "after a 409, a 429 or a 500 the operator tries again", Run: strike(deep.Refusals)},
		{ID: "deep/lost-reply", Says: "a write whose reply is lost takes effect once", Run: strike(deep.LostReply)},
		{ID: "deep/slow-replies", Says: "slow replies change nothing but the time that it takes", Run: strike(deep.SlowReplies)},
		{ID: "deep/expired-watch", Says: "after its watch expires the operator catches up, and keeps to its filter", Run: strike(deep.ExpiredWatch)},
		{ID: "deep/late-events", Says: "a cache that lags makes no second child, and deletes none", Run: disturb(deep.LateEvents)},
		{ID: "deep/old-view", Says: "an old version of an object costs it no child", Run: disturb(deep.OldView)},
		{ID: "deep/stripped-marks", Says: "it copes with the loss of its own labels, annotations and finalizers", Run: disturb(deep.StrippedMarks)},
		{ID: "deep/late-companion", Says: "an object is served once what it refers to is there", Run: disturb(deep.LateCompanion)},
		{ID: "deep/failing-pods", Says: "its work goes on once failed pods have recovered, and an edit can be taken back before that", Run: disturb(deep.FailingPods)},
		{ID: "deep/admission", Says: "it comes to rest although admission changes values that it has set", Run: overridingAdmission},
		{ID: "deep/lost-lease", Says: "it stops writing once another replica holds its Lease", Run: lostLease},
	}
}
