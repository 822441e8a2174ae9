// Package yamlfile reads the files that users write, and words their mistakes
// with a file, a cause and, where it is known, a line.
package yamlfile

import (
	"errors"
	"fmt"
)

// Position is a place in a user's file. Line is 0 for the file as a whole.
type Position struct {
	File string
	Line int
}

// CommandLine is where a mistake in a flag stands.
var CommandLine = Position{File: "command line"}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Errorf returns an Error at this position.
func (p Position) Errorf(format string, args ...any) error {
	return &Error{Position: p, Cause: fmt.Sprintf(format, args...)}
}

// Error is a mistake in a user's file.
type Error struct {
	Position Position
	Cause    string
}

func (e *Error) Error() string { return e.Position.String() + ": " + e.Cause }

// IsError reports whether err blames a user's file.
func IsError(err error) bool {
	_, ok := errors.AsType[*Error](err)
	return ok
}
