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

// The kinds. A new list or a new process may mend what another fault broke, so those come last.
const (
	Refusals     Kind = "refusals"
	LostReply    Kind = "lost-reply"
	SlowReplies  Kind = "slow-replies"
	ExpiredWatch Kind = "expired-watch"
	Kill         Kind = "kill"
)

// Kinds is in the order in which they are tried.
var Kinds = []Kind{Refusals, LostReply, SlowReplies, ExpiredWatch, Kill}

// Input is what the operator is reacting to when the fault strikes.
type Input string

// The inputs.
const (
	Create Input = "create"
	Edit   Input = "edit"
	Delete Input = "delete"
)

// Inputs lists them all.
var Inputs = []Input{Create, Edit, Delete}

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
)

var kindOf = map[Mishap]Kind{
	Conflict: Refusals, Throttle: Refusals, Failure: Refusals, Lost: LostReply, Slow: SlowReplies, Expired: ExpiredWatch, Killed: Kill,
}

// Fault is one mishap at one point.
type Fault struct {
	Input  Input
	Mishap Mishap
	// Write counts from 1 within the reaction. It is 0 for a mishap that strikes the whole of it.
	Write int
}

// Kind is the family that it belongs to.
func (f Fault) Kind() Kind { return kindOf[f.Mishap] }

// String is the name that Parse takes, such as edit/kill/2.
func (f Fault) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s/%s/%d", f.Input, f.Mishap, f.Write), "/0")
}

// Parse reads a fault's name.
func Parse(name string) (Fault, error) {
	parts := append(strings.Split(name, "/"), "", "")
	f := Fault{Input: Input(parts[0]), Mishap: Mishap(parts[1])}
	f.Write, _ = strconv.Atoi(parts[2]) // Anything but a number fails the comparison below.
	if !slices.Contains(Inputs, f.Input) || f.Kind() == "" || f.String() != name || f.Write < 0 || (f.Write > 0) != f.Mishap.hitsOneWrite() {
		return f, fmt.Errorf("%q names no fault; write it as a failure does, such as edit/kill/2, create/500/1 or edit/410", name)
	}
	return f, nil
}

func (m Mishap) hitsOneWrite() bool { return m != Slow && m != Expired }

// Says words it, to start a sentence.
func (f Fault) Says() string {
	input := map[Input]string{Create: "a new object", Edit: "an edit", Delete: "a deletion"}[f.Input]
	switch f.Mishap {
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

// Plan lists the faults of a kind, given the verbs of the writes that each input draws when nothing goes wrong.
func Plan(kind Kind, verbs map[Input][]string, seed uint64) (faults []Fault) {
	// Each kind has a stream of its own, so that choosing one check does not change its faults.
	random := rand.New(rand.NewPCG(seed, uint64(slices.Index(Kinds, kind))))
	for _, input := range Inputs {
		points := random.Perm(len(verbs[input]))
		for _, mishap := range []Mishap{Conflict, Throttle, Failure, Lost, Slow, Expired, Killed} {
			if kindOf[mishap] != kind {
				continue
			}
			if !mishap.hitsOneWrite() && len(points) > 0 {
				faults = append(faults, Fault{Input: input, Mishap: mishap})
			}
			for _, i := range points[:min(len(points), maxPoints[kind])] {
				if mishap != Conflict || CanConflict(verbs[input][i]) {
					faults = append(faults, Fault{input, mishap, i + 1})
				}
			}
		}
	}
	random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
	return faults
}

// CanConflict reports whether a newer version of its object can get a write refused.
func CanConflict(verb string) bool { return verb == "update" || verb == "patch" || verb == "apply" }

// Delay is how long a slow reply takes: more than a timestamp's second, and less than any client's patience.
func Delay(seed uint64) time.Duration {
	return 1100*time.Millisecond + time.Duration(seed%900)*time.Millisecond
}
