package history

import "slices"

// Spell is a time in which the harness gave the operator nothing new. It lasts until the next one starts.
type Spell struct {
	// Moment has the last entry before it.
	Moment
	// Backlog counts the objects that have changed since the operator was last seen to have caught up.
	Backlog int
}

// SpellOf returns the spell that an entry lies in.
func (h *History) SpellOf(seq int) Spell {
	if next := h.spellsBefore(seq); next > 0 {
		return h.Spells[next-1]
	}
	return Spell{}
}

func (h *History) spellsBefore(seq int) int {
	count, _ := slices.BinarySearchFunc(h.Spells, seq, func(spell Spell, seq int) int { return spell.Seq - seq })
	return count
}

// addInput takes something that was sent after the entry began, and that concerns so many objects.
func (h *History) addInput(began, objects int) {
	h.beginSpell(Spell{Moment: Moment{Seq: began, At: h.Last.At}, Backlog: h.SpellOf(began+1).Backlog + objects})
}

// beginSpell keeps the order, although steps that run side by side are recorded as they end.
func (h *History) beginSpell(spell Spell) {
	h.Spells = slices.Insert(h.Spells, h.spellsBefore(spell.Seq+1), spell)
}
