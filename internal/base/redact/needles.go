package redact

// Needles finds values under the escapes and encodings that Secrets knows, and tells which it found. It takes no part of a
// value for the whole, since a finding rests on it. The zero value is ready.
type Needles struct {
	index index
	// lengths holds the least that each value can take up in a text.
	lengths []int
}

// Add returns the value's number. They count from 0.
func (n *Needles) Add(text string) int {
	n.lengths = append(n.lengths, len(squeeze([]byte(text)).text))
	v := &value{age: len(n.lengths)}
	n.index.add([]byte(text), v, true)
	for _, encoded := range encodedForms(text) {
		n.index.add([]byte(encoded), v, false)
	}
	return len(n.lengths) - 1
}

// Find gives the first offset of each value that the text holds, by its number.
func (n *Needles) Find(text []byte) map[int]int {
	if len(n.lengths) == 0 {
		return nil
	}
	offsets := map[int]int{}
	for _, m := range n.index.find(text, maxLayers) {
		// What is secret only by its shape has no age.
		number := m.age - 1
		if number < 0 || m.end-m.start < n.lengths[number] {
			continue
		}
		if first, known := offsets[number]; !known || m.start < first {
			offsets[number] = m.start
		}
	}
	return offsets
}
