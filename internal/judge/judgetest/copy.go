package judgetest

import (
	"cmp"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// Control creates a ConfigMap that passes the filter. Its token is its name.
func (l *Ledger) Control(name string) ledger.Ref { return l.ControlAs(ledger.Control, name) }

// Decoy creates a ConfigMap that fails the filter. Its token is its name.
func (l *Ledger) Decoy(name string) ledger.Ref { return l.ControlAs(ledger.Decoy, name) }

// LargeControl creates the control "large", of 300,000 bytes.
func (l *Ledger) LargeControl() ledger.Ref {
	return l.ControlAs(ledger.LargeControl, "large", func(v *ledger.Version) { v.Bytes = 300_000 })
}

// OwnControl is Control, for one that serves the run as a whole.
func (l *Ledger) OwnControl(name string) ledger.Ref {
	return l.create(ledger.Copy{Token: name, Role: ledger.Control, Object: ConfigMap(name)})
}

// ControlAs is Control, with another role.
func (l *Ledger) ControlAs(role ledger.Role, name string, changes ...Change) ledger.Ref {
	return l.Announce(ledger.Copy{Token: name, Role: role, Object: ConfigMap(name)}, changes...)
}

// Announce creates any copy. The Check of its entry defaults to the ledger's.
func (l *Ledger) Announce(entry ledger.Copy, changes ...Change) ledger.Ref {
	entry.Check = cmp.Or(entry.Check, l.selected[0])
	return l.create(entry, changes...)
}

func (l *Ledger) create(entry ledger.Copy, changes ...Change) ledger.Ref {
	l.Add(ledger.Entry{Copy: &entry})
	side := Matching
	if entry.Role == ledger.Decoy {
		side = Excluded
	}
	l.Step(ledger.Create, entry.Object, append(changes, side, func(v *ledger.Version) { v.UID = entry.Token })...)
	return entry.Object
}
