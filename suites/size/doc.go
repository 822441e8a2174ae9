// Package size checks that an operator's writes stay bounded.
package size
