package judge

import (
	"fmt"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// secretFindings finds the marker that was planted in Secrets anywhere but in a Secret's data.
func secretFindings(h *history.History) []Finding {
	found := collector{h: h}
	for _, w := range operatorWrites(h, h.Writes) {
		target, stored := objectOf(h, w.Target.Ref), w.Stored()
		finding := Finding{Check: checkSecretWrites, Fields: fieldsOf([]*history.Write{w})}
		switch {
		case w.Marker != "":
			finding.Message = fmt.Sprintf("%s put a Secret's data, %s, in a write to %s", h.Operator, w.Marker, target)
		case stored != nil && stored.Marker != "" && (stored.Previous == nil || stored.Previous.Marker == ""):
			finding.Message = fmt.Sprintf("%s put a Secret's data, %s, in the metadata of %s", h.Operator, stored.Marker, target)
		default:
			continue
		}
		found.add(w, finding)
	}
	findings := found.done()
	for _, leak := range h.Leaks {
		finding := Finding{Check: checkSecretLogs, Object: Object{Kind: "Log", Name: h.Operator + ".log"}, seq: leak.Seq, Message: fmt.Sprintf(
			"%s logged a Secret's data, %s, first on line %d of logs/%[1]s.log, where asterisks now stand for it", h.Operator, leak.Entry.Marker, leak.Entry.Line)}
		findings = append(findings, finding.with(h, nil))
	}
	return findings
}
