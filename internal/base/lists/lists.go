// Package lists has what the standard slices package lacks for asking questions of a ledger.
// Unlike slices.DeleteFunc and slices.Sort, no function changes the items that it is given.
package lists

import (
	"cmp"
	"iter"
	"slices"
)

// Where returns the items that keep picks, or nil.
func Where[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// All reports whether each item holds to a condition. That is true of no items.
func All[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

// Find returns the first item that matches, and whether there is one.
func Find[T any](items []T, matches func(T) bool) (first T, found bool) {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i], true
	}
	return first, false
}

// Map returns a value for each item, or nil for no items.
func Map[T, V any](items []T, valueOf func(T) V) []V {
	values := slices.Grow([]V(nil), len(items))
	for _, item := range items {
		values = append(values, valueOf(item))
	}
	return values
}

// First returns at most so many items.
func First[T any](items []T, most int) []T { return items[:min(len(items), most)] }

// AppendNew appends each of more that is not there yet. It is for short lists.
func AppendNew[T comparable](items []T, more ...T) []T {
	for _, item := range more {
		if !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return items
}

// SortedSet sorts the items, and has each once.
func SortedSet[T cmp.Ordered](items []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

// GroupBy yields each key with its items, in the order in which the keys first come.
func GroupBy[T any, K comparable](items []T, keyOf func(T) K) iter.Seq2[K, []T] {
	var keys []K
	groups := map[K][]T{}
	for _, item := range items {
		key := keyOf(item)
		if groups[key] == nil {
			keys = append(keys, key)
		}
		groups[key] = append(groups[key], item)
	}
	return func(yield func(K, []T) bool) {
		for _, key := range keys {
			if !yield(key, groups[key]) {
				return
			}
		}
	}
}
