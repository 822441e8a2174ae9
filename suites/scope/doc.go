// Package scope checks that an operator never writes to what its filters exclude.
package scope
