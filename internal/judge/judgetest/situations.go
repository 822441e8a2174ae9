package judgetest

import "github.com/handsoff-e2e/handsoff/internal/ledger"

// Announce creates any copy. The Check of its entry defaults to the ledger's.
func (l *Ledger) Announce(entry ledger.Copy) ledger.Ref {
	if entry.Check == "" {
		entry.Check = l.selected[0]
	}
	l.Add(ledger.Entry{Copy: &entry})
	side := Matching
	if entry.Role == ledger.Decoy {
		side = Excluded
	}
	l.Step(ledger.Create, entry.Object, side, func(v *ledger.Version) { v.UID = entry.Token })
	return entry.Object
}

// ControlAs is Control, with another role.
func (l *Ledger) ControlAs(role ledger.Role, name string) ledger.Ref {
	return l.copy(name, role, Matching)
}

// Deployment names one in the namespace "ns".
func Deployment(name string) ledger.Ref {
	return ledger.Ref{Group: "apps", Resource: "deployments", Namespace: "ns", Name: name}
}
