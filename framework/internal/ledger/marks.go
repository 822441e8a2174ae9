package ledger

import (
	"regexp"
	"strings"
)

// Domain is in the key of each label, annotation and finalizer that the harness adds to a stored object.
const Domain = "handsoff.test"

// IsHarnessMark reports whether a key, or a path that ends in one, is of the harness's making.
func IsHarnessMark(key string) bool { return strings.Contains(key, Domain) }

var builtInFinalizer = regexp.MustCompile(`^([\w.-]+\.)?(kubernetes|k8s)\.io(/|$)|^(foregroundDeletion|orphan)$`)

// IsBuiltInFinalizer reports whether it is one of Kubernetes itself.
func IsBuiltInFinalizer(name string) bool { return builtInFinalizer.MatchString(name) }
