package history

import (
	"reflect"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// A ledger gets long only through a loop, whose entries repeat. lookBack covers one with several writes a round.
const lookBack = 4

func recent[T any](all []T) []T { return all[max(0, len(all)-lookBack):] }

// shareCall takes an answered write, whose Call changes no more.
func (w *Write) shareCall() {
	for _, other := range recent(w.Target.Writes) {
		if other.Call != w.Call && other.Target == w.Target && other.Part == w.Part && other.Process == w.Process &&
			other.Shared == w.Shared && other.definesTarget == w.definesTarget &&
			slices.Equal(other.Related, w.Related) && slices.Equal(other.Concerns, w.Concerns) &&
			reflect.DeepEqual(&other.Response, &w.Response) && reflect.DeepEqual(&other.Request, &w.Request) {
			w.Call = other.Call
			return
		}
	}
}

func (o *Object) newVersion(at Moment, entry ledger.Version) *Version {
	version := &Version{Moment: at, Version: &entry, ResourceVersion: entry.ResourceVersion, Bytes: entry.Bytes, Changes: entry.Changes}
	entry.Content, entry.ResourceVersion, entry.Bytes, entry.Changes = nil, 0, 0, nil
	for _, other := range recent(o.Versions) {
		if reflect.DeepEqual(other.Version, version.Version) {
			version.Version = other.Version
			break
		}
	}
	return version
}
