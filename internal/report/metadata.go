package report

import (
	"encoding/json"
	"runtime/debug"
	"slices"
)

// metadataFile is merged by Prow into finished.json, where only strings show.
const metadataFile = "metadata.json"

const verdictKey = "handsoff-verdict"

// metadata keeps the keys of others in the file's present content.
func (r Report) metadata(present []byte) []byte {
	var all map[string]json.RawMessage
	if json.Unmarshal(present, &all) != nil || all == nil {
		all = map[string]json.RawMessage{}
	}
	for key, value := range map[string]string{
		verdictKey: string(r.Verdict), "handsoff-version": Version(), "handsoff-operator": r.Operator,
		"handsoff-provider": r.Provider, "handsoff-kubernetes-version": r.KubernetesVersion,
	} {
		if delete(all, key); value != "" {
			all[key], _ = json.Marshal(value) // It is a string.
		}
	}
	text, _ := json.MarshalIndent(all, "", "  ") // It is all JSON already.
	return append(text, '\n')
}

const module = "github.com/handsoff-e2e/handsoff"

// releaseVersion is set by the linker, in hack/dist.sh.
var releaseVersion string

// Version is the release's, or else that of handsoff's module as the program was built with it.
func Version() string {
	if releaseVersion != "" {
		return releaseVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, each := range slices.Concat(info.Deps, []*debug.Module{&info.Main}) {
			if each.Path == module && each.Version != "" {
				return each.Version
			}
		}
	}
	return "(devel)"
}
