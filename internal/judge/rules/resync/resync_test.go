package resync_test

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"
	"time"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// atEach resyncs a control four times, each in a round of its own.
func atEach(act func(l *jt.Ledger, control ledger.Ref, pass int)) func(*jt.Ledger) {
	return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
		l.Repeat(4, time.Second, func(pass int) {
			l.Settle()
			l.Resync(control)
			act(l, control, pass)
		})
	})
}

func counts(l *jt.Ledger, control ledger.Ref, pass int) {
	l.Patch(control, jt.Sets("/status/passes", pass))
}

func stamps(l *jt.Ledger, control ledger.Ref, pass int) {
	l.Patch(control, jt.Stamps("/status/seen", pass))
}

// withCrossTalk has each round's new control draw the same write for the resynced one, and for one of the run's own.
func withCrossTalk(act func(l *jt.Ledger, control ledger.Ref, pass int)) func(*jt.Ledger) {
	return func(l *jt.Ledger) {
		own := l.OwnControl("own")
		atEach(func(l *jt.Ledger, control ledger.Ref, pass int) {
			l.Control(fmt.Sprint("later-", pass))
			act(l, own, pass)
			act(l, control, pass)
		})(l)
	}
}

func inFirst(passes int) func(*jt.Ledger) {
	return atEach(func(l *jt.Ledger, control ledger.Ref, pass int) {
		if pass < passes {
			counts(l, control, pass)
		}
	})
}

func TestChanges(t *testing.T) {
	jt.Run(t, "resync/unchanged", jt.Cases{
		"no write":    {Steps: inFirst(0), Passes: "no write recurred over 4 resyncs"},
		"late work":   {Steps: inFirst(1)},
		"twice":       {Steps: inFirst(2), Warns: "at 2 of 4 resyncs"},
		"a counter":   {Steps: inFirst(3), Fails: "at 3 of 4 resyncs with no change, op wrote to ConfigMap ns/control", Fields: []string{"/status/passes"}},
		"a timestamp": {Steps: atEach(stamps), Fails: "if /status/seen is a heartbeat"},
		"a new child": {Fails: "op created ConfigMap ns/job-0", Steps: atEach(func(l *jt.Ledger, _ ledger.Ref, pass int) {
			l.Create(jt.ConfigMap(fmt.Sprint("job-", pass)), jt.OwnedBy("control"))
		})},
		"a declared heartbeat, twice in a second": {Steps: atEach(func(l *jt.Ledger, control ledger.Ref, pass int) {
			l.History.Policy.Watches[0].Heartbeats = []policy.Heartbeat{{Path: "/status/seen", Every: policy.Duration(time.Second)}}
			stamps(l, control, pass)
			l.Patch(control)
		})},
		"a counter beside a declared heartbeat": {Fails: "changes status.passes", Steps: atEach(func(l *jt.Ledger, control ledger.Ref, pass int) {
			l.History.Policy.Watches[0].Heartbeats = []policy.Heartbeat{{Path: "/status/seen", Every: policy.Duration(time.Second)}}
			counts(l, control, pass)
		})},
		"an answer to another writer": {Steps: atEach(func(l *jt.Ledger, control ledger.Ref, pass int) {
			l.NeighbourPatch(control, jt.Sets("/data/theirs", pass))
			counts(l, control, pass)
		})},
		"a change for each step on another copy":    {Steps: withCrossTalk(counts)},
		"a timestamp for each step on another copy": {Steps: withCrossTalk(stamps), Fails: "at 4 of 4"},
		"a loop that needs no resync": {Also: []string{"quiet/idle"}, Steps: func(l *jt.Ledger) {
			other := l.OwnControl("other")
			atEach(stamps)(l)
			l.Idle()
			l.Loop(jt.Patch(other), "/status/seen")
		}},
	})
}

// atEachNewVersion is for a client that drops the resync which comes before each.
func atEachNewVersion(client string, act func(l *jt.Ledger, control ledger.Ref, pass int)) func(*jt.Ledger) {
	return atEach(func(l *jt.Ledger, control ledger.Ref, pass int) {
		l.Settle()
		l.Read(ledger.Request{Verb: "watch", Object: jt.ConfigMap(""), Manager: client})
		step := ledger.Step{Action: ledger.NewVersion, Object: control, Began: l.History.Last.Seq, ResourceVersion: l.Store(control)}
		// The operator is quicker than the harness's record of its step.
		act(l, control, pass)
		l.Pause(time.Millisecond)
		l.Add(ledger.Entry{Step: &step})
	})
}

func TestAClientThatDropsARepeatedEvent(t *testing.T) {
	const javascript, fabric8 = "node", "fabric8-kubernetes-client"
	nothing := func(*jt.Ledger, ledger.Ref, int) {}
	applies := func(l *jt.Ledger, control ledger.Ref, _ int) { l.Write(ledger.Request{Verb: "apply", Object: control}) }
	jt.Run(t, "resync/unchanged", jt.Cases{
		"no write":  {Steps: atEachNewVersion(javascript, nothing), Passes: "no write recurred over 8 resyncs"},
		"a counter": {Steps: atEachNewVersion(javascript, counts), Fails: "at 4 of 8 resyncs"},
		"a copy of the resourceVersion": {Skips: "not exercised: op copies the resourceVersion", Steps: func(l *jt.Ledger) {
			atEachNewVersion(javascript, counts)(l)
			l.Step(ledger.VersionCopied, jt.ConfigMap("control"))
		}},
		"fabric8 with no sign of a pass": {Steps: atEachNewVersion(fabric8, nothing), Skips: "not exercised: op showed no sign"},
		"fabric8 with an apply":          {Steps: atEachNewVersion(fabric8, applies), Passes: "no write recurred"},
		"fabric8 with a counter":         {Steps: atEachNewVersion(fabric8, counts), Fails: "at 4 of 8 resyncs"},
	})
}

func TestWritesInVain(t *testing.T) {
	sends := func(verb, subresource string) func(*jt.Ledger) {
		return atEach(func(l *jt.Ledger, control ledger.Ref, _ int) {
			l.Write(ledger.Request{Verb: verb, Object: control, Subresource: subresource})
		})
	}
	jt.Run(t, "resync/unchanged", jt.Cases{
		"an update": {Steps: sends("update", "status"), Warns: "op sent an update of status for ConfigMap ns/control, which changes nothing"},
		"an apply":  {Steps: sends("apply", "")},
		"an Event": {Warns: "posted an Event (Synced) about ConfigMap ns/control", Steps: atEach(func(l *jt.Ledger, control ledger.Ref, _ int) {
			l.Write(l.Event(control, "Synced"))
		})},
		"Events of a creation that is still going on": {Steps: atEach(func(l *jt.Ledger, control ledger.Ref, pass int) {
			l.Write(l.Event(control, "CreatedPart"+strconv.Itoa(pass)))
		})},
		"a conflict": {Warns: "and got status 409", Steps: atEach(func(l *jt.Ledger, control ledger.Ref, _ int) {
			l.Refuse(jt.Patch(control), ledger.Response{Status: http.StatusConflict})
		})},
		"a resync that no watch carried": {Skips: "not exercised: op had no watch open", Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Step(ledger.Resync, control)
		})},
	})
}
