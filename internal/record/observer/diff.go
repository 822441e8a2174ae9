package observer

import (
	"fmt"
	"hash/maphash"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// diff lists the fields that differ, down to single values. Unlike a JSON patch it
// does not replace a list that only lost items, since removing is what the rules allow.
func diff(before, after map[string]any) []ledger.Change {
	var d differ
	d.compare("", before, after)
	return d
}

type differ []ledger.Change

// valueKey stays in this process, so that a hash in the ledger tells nothing of a Secret's value.
var valueKey = maphash.MakeSeed()

func (d *differ) note(op ledger.Op, at pointer.Pointer, before, after any) {
	change := ledger.Change{Op: op, Path: at, Nature: natureOf(before, after)}
	if after != nil {
		change.Value = uint32(maphash.String(valueKey, fmt.Sprint(after)))
	}
	*d = append(*d, change)
}

func (d *differ) compare(at pointer.Pointer, before, after any) {
	switch at {
	case "/metadata/resourceVersion", "/metadata/generation":
		return
	case "/metadata/finalizers", "/metadata/ownerReferences":
		before, after = asSet(before), asSet(after)
	}
	oldFields, wasMap := before.(map[string]any)
	newFields, isMap := after.(map[string]any)
	oldItems, wasList := before.([]any)
	newItems, isList := after.([]any)

	switch {
	case reflect.DeepEqual(before, after):
	case (wasMap || before == nil) && (isMap || after == nil) && len(oldFields)+len(newFields) > 0:
		keys := slices.AppendSeq(slices.Collect(maps.Keys(oldFields)), maps.Keys(newFields))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			d.compare(at.Child(key), oldFields[key], newFields[key])
		}
	case before == nil:
		d.note(ledger.Add, at, nil, after)
	case after == nil:
		d.note(ledger.Remove, at, before, nil)
	case wasList && isList:
		d.compareLists(at, oldItems, newItems)
	default:
		d.note(ledger.Replace, at, before, after)
	}
}

func (d *differ) compareLists(at pointer.Pointer, before, after []any) {
	switch {
	case natureOf(before, after) == ledger.Order:
		d.note(ledger.Replace, at, before, after)
	case len(before) == len(after):
		for i := range before {
			d.compare(at.Child(strconv.Itoa(i)), before[i], after[i])
		}
	case containsInOrder(before, after):
		d.note(ledger.Remove, at.Child("-"), before, after)
	case containsInOrder(after, before):
		d.note(ledger.Add, at.Child("-"), before, after)
	default:
		d.note(ledger.Replace, at, before, after)
	}
}

func containsInOrder(all, some []any) bool {
	for _, item := range all {
		if len(some) > 0 && reflect.DeepEqual(item, some[0]) {
			some = some[1:]
		}
	}
	return len(some) == 0
}

// asSet keys finalizers and owners by name, as their order means nothing.
func asSet(list any) map[string]any {
	items, _ := list.([]any)
	set := map[string]any{}
	for _, item := range items {
		if owner, ok := item.(map[string]any); ok {
			set[fmt.Sprint(owner["kind"], ":", owner["name"])] = fmt.Sprint(owner)
		} else {
			set[fmt.Sprint(item)] = true
		}
	}
	return set
}
