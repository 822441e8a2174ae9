package runner

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestCalmGoesByTheQuickerReactions(t *testing.T) {
	const window = 5 * time.Second
	for name, c := range map[string]struct {
		reactions []time.Duration
		want      time.Duration
	}{
		"no reaction yet":            {nil, minCalm},
		"a quick operator":           {[]time.Duration{time.Millisecond}, minCalm},
		"a slow operator":            {[]time.Duration{time.Second}, calmFactor * time.Second},
		"one slow reaction of many":  {[]time.Duration{time.Minute, time.Second, time.Second}, calmFactor * time.Second},
		"never more than the window": {[]time.Duration{time.Minute}, window},
	} {
		var p pace
		for _, reaction := range c.reactions {
			p.observe(reaction)
		}
		NewWithT(t).Expect(p.calm(window)).To(Equal(c.want), name)
	}
}

func TestCalmComesBackToTheRehearsalsOnceAQueueHasDrained(t *testing.T) {
	g := NewWithT(t)
	var p pace
	p.observeAlone(200 * time.Millisecond)
	for range 40 {
		p.observe(time.Second)
	}
	for range latestReactions {
		g.Expect(p.calm(time.Minute)).To(Equal(calmFactor * time.Second))
		p.observe(time.Millisecond)
	}
	g.Expect(p.calm(time.Minute)).To(Equal(calmFactor * 200 * time.Millisecond))
	p.observe(time.Second)
	g.Expect(p.calm(time.Minute)).To(Equal(calmFactor*time.Second), "and goes up with the first slow one")
}

func TestTimeInAQueueIsNoPartOfABacklog(t *testing.T) {
	g := NewWithT(t)
	var p pace
	p.observe(3 * time.Second)
	g.Expect(p.alone()).To(Equal(3*time.Second), "with no rehearsal")
	p.observeAlone(time.Millisecond)
	p.observeAlone(time.Second)
	g.Expect(p.alone()).To(Equal(time.Second), "by the slower of two watches")
}
