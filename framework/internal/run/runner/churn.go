package runner

import "github.com/handsoff-e2e/handsoff/framework/internal/run/fixture"

func (s *stage) churnRelated(*fixture.Object) error { return nil }

func (s *stage) churnMetadata(*fixture.Object) error { return nil }
