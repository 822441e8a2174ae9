package runner

import (
	"slices"
	"sync"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/deep"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/fixture"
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
	whileDown
	inDeepPhase
)

type item struct {
	occasion occasion
	check    string
	kit      *fixture.Kit
	control  *fixture.Object
	faults   deep.Kind
}

func (a *agenda) add(next item) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.items = append(a.items, next)
}

func (a *agenda) itemsFor(occasions ...occasion) []item {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(a.items), func(each item) bool { return !slices.Contains(occasions, each.occasion) })
}

// subjectOf returns the item's control, or under a fixed name the one that has it now. That is nil if it is a decoy.
func (r *run) subjectOf(it item) *fixture.Object {
	if !it.control.Draft.Fixed() {
		return it.control
	}
	r.slots.mu.Lock()
	defer r.slots.mu.Unlock()
	if tenant := r.slots.tenants[it.control.Ref]; !tenant.Excluded {
		return tenant
	}
	return nil
}
