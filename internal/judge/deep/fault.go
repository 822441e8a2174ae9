// Package deep plans the faults that the deep checks inject, and compares end states.
package deep

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Kind is a family of faults. The check that injects it is "deep/" and its name.
type Kind string

// The kinds.
const (
	Refusals     Kind = "refusals"
	LostReply    Kind = "lost-reply"
	SlowReplies  Kind = "slow-replies"
	ExpiredWatch Kind = "expired-watch"
	Kill         Kind = "kill"

	LateEvents    Kind = "late-events"
	OldView       Kind = "old-view"
	StrippedMarks Kind = "stripped-marks"
	LateCompanion Kind = "late-companion"
	FailingPods   Kind = "failing-pods"
)

// Kinds lists those that Plan takes.
var Kinds = []Kind{Refusals, LostReply, SlowReplies, ExpiredWatch, Kill}

// Input is what the operator is reacting to when the fault strikes.
type Input string

// The inputs.
const (
	Create Input = "create"
	Edit   Input = "edit"
	Delete Input = "delete"
	// Recreate is a deletion, and then a creation under the same name.
	Recreate Input = "recreate"
)

// Mishap is what goes wrong.
type Mishap string

// The mishaps.
const (
	Conflict Mishap = "409"
	Throttle Mishap = "429"
	Failure  Mishap = "500"
	Lost     Mishap = "lost"
	Slow     Mishap = "slow"
	Expired  Mishap = "410"
	Killed   Mishap = "kill"

	Late      Mishap = "late"
	Old       Mishap = "old-view"
	Stripped  Mishap = "stripped"
	Alone     Mishap = "no-companions"
	Unready   Mishap = "unready"
	TakenBack Mishap = "taken-back"
	FailedJob Mishap = "failed-job"
	Varied    Mishap = "field"
	Admitted  Mishap = "admission"
	LostLease Mishap = "lease"
)

var kindOf = map[Mishap]Kind{
	Conflict: Refusals, Throttle: Refusals, Failure: Refusals, Lost: LostReply, Slow: SlowReplies, Expired: ExpiredWatch, Killed: Kill,
	Late: LateEvents, Old: OldView, Stripped: StrippedMarks, Alone: LateCompanion,
	Unready: FailingPods, TakenBack: FailingPods, FailedJob: FailingPods,
	Varied: "fields", Admitted: "admission", LostLease: "lost-lease",
}

// Fault is one mishap at one point.
type Fault struct {
	Input  Input
	Mishap Mishap
	// Write counts from 1 within the reaction. It is 0 for a mishap that strikes the whole of it.
	Write int
	// Of is the resource whose events come late, or the field that is edited in place of the usual one.
	Of string
}

// Kind is the family that it belongs to.
func (f Fault) Kind() Kind { return kindOf[f.Mishap] }

// String is the name that Parse takes, such as edit/kill/2 or edit/field@spec.replicas.
func (f Fault) String() string {
	return strings.TrimSuffix(strings.TrimSuffix(fmt.Sprintf("%s/%s/%d", f.Input, f.Mishap, f.Write), "/0")+"@"+f.Of, "@")
}

// Parse reads a fault's name.
func Parse(name string) (Fault, error) {
	head, of, _ := strings.Cut(name, "@")
	parts := append(strings.Split(head, "/"), "", "")
	f := Fault{Input: Input(parts[0]), Mishap: Mishap(parts[1]), Of: of}
	f.Write, _ = strconv.Atoi(parts[2]) // Anything but a number fails the comparison below.
	if inputWords[f.Input] == "" || f.Kind() == "" || f.String() != name || f.Write < 0 || (f.Write > 0) != f.Mishap.hitsOneWrite() {
		return f, fmt.Errorf("%q names no fault; write it as a failure does, such as edit/kill/2, create/500/1 or edit/410", name)
	}
	return f, nil
}

func (m Mishap) hitsOneWrite() bool {
	return slices.Contains([]Mishap{Conflict, Throttle, Failure, Lost, Killed}, m)
}

var inputWords = map[Input]string{Create: "a new object", Edit: "an edit", Delete: "a deletion", Recreate: "an object that was made again"}

// Says words it, to start a sentence.
func (f Fault) Says() string {
	input := inputWords[f.Input]
	if f.Of != "" && f.Mishap != Late {
		input += " of " + f.Of
	}
	switch f.Mishap {
	case Late:
		return fmt.Sprintf("with the events of %s late for %s", f.Of, input)
	case Old:
		return "with an old view replayed after " + input
	case Stripped:
		return "with its labels, annotations and finalizers stripped before " + input
	case Alone:
		return "with the companions made after " + input
	case Unready:
		return "with pods unready over " + input
	case TakenBack:
		return "with " + input + " taken back while its pods fail"
	case FailedJob:
		return "with the first pods of its Jobs failing"
	case Admitted:
		return "with images and requests changed by admission"
	case LostLease:
		return "with its Lease held by another replica"
	case Killed:
		return fmt.Sprintf("killed after write %d for %s", f.Write, input)
	case Lost:
		return fmt.Sprintf("with the reply lost to write %d for %s", f.Write, input)
	case Slow:
		return "with slow replies to its writes for " + input
	case Expired:
		return "with its watch expired (410) over " + input
	}
	return fmt.Sprintf("with a %s in reply to write %d for %s", f.Mishap, f.Write, input)
}

// maxPoints keeps an operator with dozens of children from taking an hour. The seed chooses which writes those are.
var maxPoints = map[Kind]int{Kill: 12, LostReply: 6, Refusals: 4}

// Reaction is the verbs of the writes that an input draws when nothing goes wrong. Of is as in a Fault.
type Reaction struct {
	Input Input
	Of    string
	Verbs []string
}

// Plan lists the faults of a kind that strike writes.
func Plan(kind Kind, reactions []Reaction, seed uint64) (faults []Fault) {
	// Each kind has a stream of its own, so that choosing one check does not change its faults.
	random := rand.New(rand.NewPCG(seed, uint64(slices.Index(Kinds, kind))))
	for _, reaction := range reactions {
		points := random.Perm(len(reaction.Verbs))
		for _, mishap := range []Mishap{Conflict, Throttle, Failure, Lost, Slow, Expired, Killed} {
			if kindOf[mishap] != kind {
				continue
			}
			if !mishap.hitsOneWrite() && len(points) > 0 {
				faults = append(faults, Fault{reaction.Input, mishap, 0, reaction.Of})
			}
			for _, i := range points[:min(len(points), maxPoints[kind])] {
				if mishap != Conflict || CanConflict(reaction.Verbs[i]) {
					faults = append(faults, Fault{reaction.Input, mishap, i + 1, reaction.Of})
				}
			}
		}
	}
	random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
	return faults
}

// CanConflict reports whether a newer version of its object can get a write refused.
func CanConflict(verb string) bool { return verb == "update" || verb == "patch" || verb == "apply" }

// Delay is how long a slow reply takes: more than a timestamp's second, and less than any client's timeout.
func Delay(seed uint64) time.Duration {
	return 1100*time.Millisecond + time.Duration(seed%900)*time.Millisecond
}
