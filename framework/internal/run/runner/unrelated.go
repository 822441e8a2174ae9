package runner

import "github.com/handsoff-e2e/handsoff/framework/internal/run/fixture"

func (s *stage) changeUnrelated(*fixture.Object) error { return nil }
