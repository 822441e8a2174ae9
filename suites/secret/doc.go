// Package secret checks that an operator keeps a Secret's data in Secrets.
package secret
