package repetition_test

import (
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/repetition"
)

func starve(l *jt.Ledger, tries int, pause func(try int) time.Duration) {
	l.ControlAs(ledger.StarvedControl, control.Name)
	for try := range tries {
		l.Pause(pause(try))
		refuseChild(l)
	}
}

func refuseChild(l *jt.Ledger) {
	create := ledger.Request{Verb: "create", Object: jt.ConfigMap("control-config"), Lineage: ledger.Lineage{Tokens: []string{control.Name}}}
	l.Refuse(create, ledger.Response{Status: http.StatusForbidden, Injected: true})
}

func atOnceAndEvery(pause time.Duration) func(int) time.Duration {
	return func(try int) time.Duration { return time.Duration(min(try, 1)) * pause }
}

func doubling(try int) time.Duration { return 5 * time.Millisecond << try }

func behind(queue time.Duration) func(int) time.Duration {
	return func(try int) time.Duration { return max(queue, doubling(try)) }
}

func TestOnlyAnEvenPaceIsWatchedFurther(t *testing.T) {
	for name, c := range map[string]struct {
		tries     int
		pause     func(int) time.Duration
		silence   time.Duration
		undecided bool
	}{
		"a few even tries, behind a queue": {tries: 5, pause: behind(time.Second), undecided: true},
		"quick tries, too briefly to fail": {tries: 11, pause: atOnceAndEvery(900 * time.Millisecond), undecided: true},
		"a fixed interval":                 {tries: 5, pause: atOnceAndEvery(time.Second)},
		"a back-off":                       {tries: 9, pause: doubling},
		"a back-off that has left a queue": {tries: 10, pause: behind(time.Second)},
		"even tries that have stopped":     {tries: 5, pause: behind(time.Second), silence: 3 * time.Second},
		"a timer longer than the window":   {tries: 5, pause: atOnceAndEvery(2 * jt.Window)},
	} {
		t.Run(name, func(t *testing.T) {
			l := jt.New("failure/quota")
			starve(l, c.tries, c.pause)
			undecided := repetition.RetriesOf(l.History, l.History.Copy("control")).MayYetBackOff(l.History.Last.At + c.silence)
			NewWithT(t).Expect(undecided).To(Equal(c.undecided))
		})
	}
}

func TestALaterProcessBeginsItsBackOffAnew(t *testing.T) {
	l := jt.New("failure/quota")
	starve(l, 3, doubling)
	l.Restart(nil)
	refuseChild(l)
	NewWithT(t).Expect(repetition.RetriesOf(l.History, l.History.Copy(control.Name)).Writes).To(HaveLen(3))
}
