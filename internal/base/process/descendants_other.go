//go:build !linux && !darwin

package process

import "syscall"

func keepDescendants() {}

// descendants knows only the group, which kill takes as a negative pid.
func descendants(group int) []int {
	if syscall.Kill(-group, 0) != nil {
		return nil
	}
	return []int{-group}
}
