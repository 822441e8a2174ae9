package judge

import (
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
)

const defaultWindow = 5 * time.Second

func (s *script) pause(length time.Duration) { s.Last.At += length }

func stamping(nature ledger.Nature, value uint32) func(*ledger.Version) {
	return func(v *ledger.Version) {
		v.Changes = []ledger.Change{{Op: ledger.Replace, Path: "/status/field", Nature: nature, Value: value}}
	}
}

// repeat acts after each pause.
func (s *script) repeat(times int, pause func(round int) time.Duration, act func(round int)) {
	for round := range times {
		s.pause(pause(round))
		act(round)
	}
}

func every(pause time.Duration) func(int) time.Duration {
	return func(int) time.Duration { return pause }
}

func (s *script) failedChecks() (checks []string) {
	for _, finding := range Findings(s.History) {
		if !finding.Warning {
			checks = append(checks, finding.Check)
		}
	}
	return checks
}

func TestALoopIsNamedByWhatItChanges(t *testing.T) {
	for want, change := range map[outcome]func(round int) func(*ledger.Version){
		nothing:   func(int) func(*ledger.Version) { return nil },
		timeOnly:  func(round int) func(*ledger.Version) { return stamping(ledger.Time, uint32(round)) },
		orderOnly: func(round int) func(*ledger.Version) { return stamping(ledger.Order, uint32(round)) },
		inTurn:    func(round int) func(*ledger.Version) { return stamping("", uint32(round%2)) },
		progress:  func(round int) func(*ledger.Version) { return stamping("", uint32(round)) },
	} {
		s := newScript()
		control := s.copy("control", ledger.Control)
		s.repeat(18, every(time.Second), func(round int) { s.write(patch(control), change(round)) })
		NewWithT(t).Expect(s.messages()).To(HavePrefix("op writes in a loop " + want.String() + ": 18 in 18."))
	}
}

func TestWhatComesToRestIsNoLoop(t *testing.T) {
	for name, act := range map[string]func(s *script, control ledger.Ref){
		"retries that back off": func(s *script, control ledger.Ref) {
			s.repeat(13, func(round int) time.Duration { return 5 * time.Millisecond << round }, func(int) {
				s.answer(s.send(patch(control)), http.StatusConflict, control)
			})
		},
		"work in stages over two windows": func(s *script, control ledger.Ref) {
			s.repeat(10, every(time.Second), func(round int) { s.write(patch(control), stamping("", uint32(round))) })
		},
		"idle writes that end within the window": func(s *script, control ledger.Ref) {
			s.repeat(8, every(defaultWindow/10), func(int) { s.write(patch(control), nil) })
		},
		"a backlog that takes two windows, and then ends": func(s *script, control ledger.Ref) {
			for round := range 3 {
				s.step(ledger.Edit, control, stamping("", uint32(round)))
			}
			s.repeat(25, every(2*defaultWindow/25), func(int) { s.write(patch(control), nil) })
			s.pause(2 * defaultWindow)
			s.finish()
		},
		"the last passes of staged work, held up behind others": func(s *script, control ledger.Ref) {
			s.repeat(3, every(time.Second), func(round int) {
				s.write(patch(control), nil)
				s.pause(time.Second / 5)
				s.write(patch(control), stamping("", uint32(round)))
			})
			s.pause(defaultWindow)
			s.repeat(4, every(time.Second/5), func(int) { s.write(patch(control), nil) })
		},
		"a few passes that were long in the queue": func(s *script, control ledger.Ref) {
			s.pause(2 * defaultWindow)
			s.repeat(8, every(time.Second/5), func(int) { s.write(patch(control), nil) })
		},
		"a few changes that were long in the queue": func(s *script, control ledger.Ref) {
			s.pause(4 * defaultWindow)
			s.repeat(13, every(time.Second/5), func(round int) { s.write(patch(control), stamping("", uint32(round))) })
		},
		"an idle write for each edit": func(s *script, control ledger.Ref) {
			s.repeat(30, every(time.Second), func(round int) {
				s.step(ledger.Edit, control, stamping("", uint32(round)))
				s.write(patch(control), nil)
			})
		},
	} {
		s := newScript()
		act(s, s.copy("control", ledger.Control))
		NewWithT(t).Expect(s.messages()).To(BeEmpty(), name)
	}
}

func TestALoopThatTheHarnessEndsIsStillOne(t *testing.T) {
	for name, end := range map[string]func(s *script, control ledger.Ref){
		"by a deletion": func(s *script, control ledger.Ref) { s.step(ledger.Delete, control, nil) },
		"by a stop": func(s *script, _ ledger.Ref) {
			s.add(ledger.Entry{Process: &ledger.Process{Operator: "op", Event: ledger.Stopped}})
		},
	} {
		s := newScript()
		control := s.copy("control", ledger.Control)
		s.repeat(8, every(time.Second), func(int) { s.write(patch(control), nil) })
		end(s, control)
		s.pause(time.Minute)
		s.finish()
		NewWithT(t).Expect(s.failedChecks()).To(ConsistOf(CheckQuietIdle), name)
	}
}

func TestATimerLongerThanTheWindowOnlyWarns(t *testing.T) {
	s := newScript()
	control := s.copy("control", ledger.Control)
	s.repeat(5, every(2*defaultWindow), func(int) { s.write(patch(control), nil) })
	NewWithT(t).Expect(Findings(s.History)).To(ConsistOf(And(HaveField("Warning", true), HaveField("Message", ContainSubstring("if that is a timer")))))
}

func TestALoopBesideTheSlowedControlIsChargedToSlowRounds(t *testing.T) {
	for want, besideIsEdited := range map[string]bool{checkSlowRounds: true, CheckQuietIdle: false} {
		s := newScript()
		slowed, beside := s.copy("slowed", ledger.Control), s.copy("beside", ledger.Control)
		s.add(ledger.Entry{Phase: &ledger.Phase{Name: ledger.PhaseIdle}})
		if s.step(ledger.SlowEdit, slowed, stamping("", 1)); besideIsEdited {
			s.step(ledger.Edit, beside, stamping("", 1))
		}
		s.repeat(10, every(SlowRound), func(round int) {
			s.write(patch(slowed), stamping(ledger.Time, uint32(round)))
			s.write(patch(beside), stamping(ledger.Time, uint32(round)))
		})
		NewWithT(t).Expect(s.failedChecks()).To(HaveExactElements(want, want))
	}
}
