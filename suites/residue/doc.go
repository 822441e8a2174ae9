// Package residue checks that an operator lets go of what is no longer its business.
package residue
