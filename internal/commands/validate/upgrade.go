package validate

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/profile"
)

// checkEarlierRelease refuses one that could not be installed, or given any sample. It runs with none of the operator's manifests.
func checkEarlierRelease(p *profile.Profile) error {
	earlier := p.Operator.UpgradeFrom
	if earlier == nil {
		return nil
	}
	server := expect(p)
	server.install(*earlier)
	if server.refusal != nil {
		return server.refusal
	}
	known := slices.DeleteFunc(slices.Clone(p.Watches), func(watch profile.Watch) bool { return server.lacksKind(watch.Kind) })
	if len(known) == 0 {
		kind := p.Watches[0].Kind
		return earlier.Position.Errorf("the earlier release can be given no sample, as neither `setup` nor what it ships serves %s %s",
			kind.GroupVersion(), kind.Kind)
	}
	for _, watch := range known {
		server.apply(writtenObjects(watch.Control))
	}
	if server.refusal != nil {
		return earlier.Position.Errorf("under the earlier release: %v", server.refusal)
	}
	return nil
}
