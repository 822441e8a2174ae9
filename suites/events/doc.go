// Package events checks that an operator posts Events for what happens, and not for each pass.
package events
