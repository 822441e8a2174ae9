// Package quiet checks that an operator's writes come to an end.
package quiet
