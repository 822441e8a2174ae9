// Package preserve checks that an operator leaves in place what other writers have set.
package preserve
