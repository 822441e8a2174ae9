package ledger

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/base/redact"
)

// ownWords are the harness's constants that have no type of their own.
var ownWords = []string{
	Domain, PhaseCluster, PhaseRestart, PhaseConfirm, ClusterUp, OperatorDeployed, LogDump, ClusterDown, NotSelected, WithheldSecret, WithheldForeign,
}

var wildcard = regexp.MustCompile(`[*?]|\[.*?\]`)

// markPublic takes the names that the harness or the cluster gave, and none that an operator chose.
func (w *Writer) markPublic(entry Entry) {
	switch {
	case entry.Process != nil:
		w.operated = true
	case entry.Header != nil:
		w.secrets.MarkPublic(stringsIn(entry)...)
		for _, allowed := range slices.Concat(entry.Header.Policy.Allow, entry.Header.Policy.Refusals) {
			w.secrets.Keep(wildcard.Split(allowed.Namespace+"*"+allowed.Name, -1)...)
		}
	case entry.Copy != nil:
		w.secrets.MarkPublic(append(stringsIn(entry.Copy.Object), entry.Copy.Token)...)
		w.secrets.Keep(entry.Copy.Token, entry.Copy.Object.Name)
	case entry.Cluster != nil, entry.Place != nil, entry.Tracked != nil:
		w.secrets.MarkPublic(stringsIn(entry)...)
	case entry.Version != nil && entry.Version.Object.Is("namespaces") && !w.operated:
		w.secrets.MarkPublic(entry.Version.Object.Name)
	}
}

func stringsIn[T any](value T) (all []string) {
	redact.Rewrite(value, func(_ redact.Field, text string) string {
		all = append(all, text)
		return text
	})
	return all
}

// mayHoldSecret spares nearly all entries the work of masked. In the line a binary body is hidden by its base64.
func mayHoldSecret(line []byte, entry Entry, secrets *redact.Secrets) bool {
	return secrets.AreIn(line) || entry.Request != nil && secrets.AreIn(entry.Request.Binary)
}

// masked returns a copy with asterisks in what only people read, and aliases in the facts, which rules compare.
func masked(entry Entry, secrets *redact.Secrets) Entry {
	entry = redact.Rewrite(entry, func(field redact.Field, text string) string { return maskField(field, text, secrets) })
	if r := entry.Request; r != nil {
		r.Binary = secrets.Mask(r.Binary)
	}
	if v := entry.Version; v != nil && len(v.Content) > 0 {
		v.Content = secrets.Mask(v.Content)
		if !json.Valid(v.Content) {
			v.Content, v.Withheld = nil, WithheldSecret
		}
	}
	return entry
}

func maskField(field redact.Field, text string, secrets *redact.Secrets) string {
	if field.Type == reflect.TypeFor[pointer.Pointer]() {
		keys := lists.Map(pointer.Pointer(text).Keys(), secrets.Alias)
		return string(pointer.To(keys...))
	}
	if field.IsEnum() {
		return text
	}
	switch field.Name {
	case "Group", "Resource", "Subresource", "Verb":
		// The API server defines these.
		return text
	case "Body", "Why", "NotWorking", "Message", "LogTail", "Text", "Detail", "Cause", "Inputs", "Says", "Excuse":
		return secrets.MaskText(text)
	case "LabelSelector", "FieldSelector":
		if isSelector(text) {
			return selectorOperand.ReplaceAllStringFunc(text, secrets.Alias)
		}
	}
	return secrets.Alias(text)
}

var selectorOperand = regexp.MustCompile(`[^\s,=!()<>]+`)

func isSelector(text string) bool {
	_, notOfLabels := labels.Parse(text)
	_, notOfFields := fields.ParseSelector(text)
	return notOfLabels == nil || notOfFields == nil
}
