package profile

import (
	"path/filepath"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// LoadPolicy reads only what the rules need of a profile, so the file may hold no more than `limits` and `waivers`.
// checks lists the ids that it may name.
func LoadPolicy(path string, checks []string) (policy.Policy, error) {
	roots, err := yamlfile.Documents(path)
	if err != nil {
		return policy.Policy{}, err
	}
	if len(roots) != 1 {
		return policy.Policy{}, yamlfile.Position{File: path}.Errorf("a profile is one document, and this file has %d", len(roots))
	}
	l := loader{dir: filepath.Dir(path), options: Options{Checks: checks}}
	if l.positions, err = yamlfile.Decode(path, roots[0], &l.spec); err != nil {
		return policy.Policy{}, err
	}
	if err := l.checkHeader(); err != nil {
		return policy.Policy{}, err
	}
	for i, watch := range l.spec.Watches {
		sample, err := l.read(indexed("watches", i)+".sample", watch.Sample)
		if err != nil {
			return policy.Policy{}, err
		}
		l.Watches = append(l.Watches, Watch{Kind: sample[0].GroupVersionKind()})
	}
	if err := l.loadPolicy(); err != nil {
		return policy.Policy{}, err
	}
	err = l.loadWaivers()
	return l.Policy, err
}
