package runner

import (
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

func TestStagesShareOnlyAFollowerThatIsMadeAfterTheyAsk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var all sharedFollowers
		began := time.Now()
		// The operator takes 10 s over each, and its reaction here says when it was made.
		fill := func(f *sharedFollower) {
			f.reaction = time.Since(began)
			time.Sleep(10 * time.Second)
		}
		asked := []time.Duration{0, time.Second, 9 * time.Second, 11 * time.Second, time.Minute}
		made := make([]time.Duration, len(asked))
		for i, at := range asked {
			time.AfterFunc(at, func() { made[i] = all.share(fill).reaction })
		}
		time.Sleep(time.Hour)
		synctest.Wait()
		NewWithT(t).Expect(made).To(Equal([]time.Duration{0, 10 * time.Second, 10 * time.Second, 20 * time.Second, time.Minute}))
	})
}
