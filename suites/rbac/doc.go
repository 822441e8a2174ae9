// Package rbac checks that an operator's requests and its roles fit each other.
package rbac
