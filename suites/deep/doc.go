// Package deep checks that an operator reaches the same end state when things go wrong. They run only with --deep.
package deep
