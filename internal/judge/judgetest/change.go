package judgetest

import (
	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// Change makes an object's next version differ from its last.
type Change func(*ledger.Version)

// Matching makes the object pass the filter.
func Matching(v *ledger.Version) { v.Matches, v.Why = []int{0}, "" }

// Excluded makes the object fail the filter.
func Excluded(v *ledger.Version) { v.Matches, v.Why = nil, "label is absent" }

// Deleting makes the object wait for its finalizers.
func Deleting(v *ledger.Version) { v.Deleting = true }

// Gone ends the object's life.
func Gone(v *ledger.Version) { v.Deleted, v.Finalizers = true, nil }

// Changes records a difference in one field.
func Changes(change ledger.Change) Change {
	return func(v *ledger.Version) { v.Changes = append(v.Changes, change) }
}

// Adds adds a field.
func Adds(path pointer.Pointer) Change { return Changes(ledger.Change{Op: ledger.Add, Path: path}) }

// Removes removes a field.
func Removes(path pointer.Pointer) Change {
	return Changes(ledger.Change{Op: ledger.Remove, Path: path})
}

// Sets gives a field another value.
func Sets(path pointer.Pointer, value int) Change {
	return Changes(ledger.Change{Op: ledger.Replace, Path: path, Value: uint32(value)})
}

// Stamps gives a field another timestamp.
func Stamps(path pointer.Pointer, value int) Change {
	return Changes(ledger.Change{Op: ledger.Replace, Path: path, Value: uint32(value), Nature: ledger.Time})
}

// Grows adds to the object's size.
func Grows(bytes int) Change { return func(v *ledger.Version) { v.Bytes += bytes } }

// Naming puts the tokens of copies in the object's metadata.
func Naming(tokens ...string) Change { return func(v *ledger.Version) { v.Tokens = tokens } }

// OwnedBy sets the object's owners, by name.
func OwnedBy(names ...string) Change {
	return func(v *ledger.Version) {
		v.Owners = nil
		for _, name := range names {
			v.Owners = append(v.Owners, ledger.Owner{Name: name, UID: name})
		}
	}
}

// Finalizers sets the object's finalizers, and records no difference. Use it for a new object.
func Finalizers(names ...string) Change { return func(v *ledger.Version) { v.Finalizers = names } }

// AddsFinalizer adds one finalizer to those that the object has.
func AddsFinalizer(name string) Change {
	return func(v *ledger.Version) {
		v.Finalizers = append([]string{name}, v.Finalizers...)
		Adds(pointer.To("metadata", "finalizers", name))(v)
	}
}

// By names who managedFields credits with the version.
func By(managers ...string) Change { return func(v *ledger.Version) { v.Managers = managers } }
