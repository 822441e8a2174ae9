package runner

import "github.com/handsoff-e2e/handsoff/framework/internal/run/fixture"

// awaitDone waits until the operator is through with the last step on each of the objects.
func (s *stage) awaitDone(objects ...*fixture.Object) { s.awaitCalm(s.calmPeriod(), objects...) }
