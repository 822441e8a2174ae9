package ledger

import (
	"regexp"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
)

// Domain is in the key of each label, annotation and finalizer that the harness adds to a stored object.
const Domain = "handsoff.test"

// ForeignKey is that of the label, the annotation and the data that its owner gave a Foreign object.
const ForeignKey = "theirs." + Domain

// IsMark reports whether a path is that of an annotation, a label or a finalizer.
func IsMark(path pointer.Pointer) bool {
	return path.Within("/metadata/annotations") || path.Within("/metadata/labels") || path.Within("/metadata/finalizers")
}

// IsHarnessMark reports whether a key, or a path that ends in one, is of the harness's making.
func IsHarnessMark(key string) bool { return strings.Contains(key, Domain) }

var builtInFinalizer = regexp.MustCompile(`^([\w.-]+\.)?(kubernetes|k8s)\.io(/|$)|^(foregroundDeletion|orphan)$`)

// IsBuiltInFinalizer reports whether it is one of Kubernetes itself.
func IsBuiltInFinalizer(name string) bool { return builtInFinalizer.MatchString(name) }

// IsNoOperatorsFinalizer reports whether it is Kubernetes' or the harness's.
func IsNoOperatorsFinalizer(name string) bool { return IsBuiltInFinalizer(name) || IsHarnessMark(name) }
