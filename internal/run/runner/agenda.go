package runner

import (
	"slices"
	"sync"

	"github.com/handsoff-e2e/handsoff/internal/judge/deep"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// agenda holds what specs have asked the later phases to do, so that no spec has to wait for those.
type agenda struct {
	mu    sync.Mutex
	items []item
}

type occasion int

const (
	whenIdle occasion = iota
	whenIdleSlowly
	// whenAlone is after the last check has acted, and before the first window.
	whenAlone
	whileDown
	inDeepPhase
)

type item struct {
	occasion occasion
	check    string
	watch    *fixture.Watch
	control  *fixture.Object
	faults   deep.Kind
}

func (a *agenda) add(next item) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.items = append(a.items, next)
}

func (a *agenda) drop(occasions ...occasion) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.items = slices.DeleteFunc(a.items, func(each item) bool { return slices.Contains(occasions, each.occasion) })
}

func (a *agenda) itemsFor(occasions ...occasion) []item {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(a.items), func(each item) bool { return !slices.Contains(occasions, each.occasion) })
}
