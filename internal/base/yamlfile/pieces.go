package yamlfile

import (
	"bytes"
	"slices"
)

// A large List is parsed in pieces, as the parser's nodes take twenty times the size of their text.
const (
	maxPieces     = 16
	minPieceBytes = 1 << 20
)

// piecesOf divides a List as kubectl prints it. Each piece is the whole file with the other items blanked, and so has its lines.
// Any other text is one piece, also a List with anchors or further documents.
func piecesOf(text []byte) (pieces [][]byte) {
	holds := func(part string) bool { return bytes.Contains(text, []byte(part)) }
	_, rest, _ := bytes.Cut(text, []byte("\nitems:"))
	rest = bytes.TrimLeft(rest, "\r\n")
	if !bytes.HasPrefix(rest, []byte("- ")) || !holds("\nkind: List") || holds("\n---") || holds(": &") || holds("- &") {
		return [][]byte{text}
	}

	start := len(text) - len(rest)
	cuts, end := []int{start}, start
	for line := range bytes.Lines(rest) {
		if bytes.IndexByte([]byte("- #\r\n"), line[0]) < 0 {
			break
		}
		if line[0] == '-' && end-cuts[len(cuts)-1] > max(minPieceBytes, len(text)/maxPieces) {
			cuts = append(cuts, end)
		}
		end += len(line)
	}
	for i, to := range append(cuts[1:], end) {
		from := cuts[i]
		pieces = append(pieces, slices.Concat(text[:start], blanked(text[start:from]), text[from:to], blanked(text[to:end]), text[end:]))
	}
	return pieces
}

// blanked starts with a comment, which keeps a block of text before it from taking the empty lines in.
func blanked(text []byte) []byte {
	newline := []byte("\n")
	return bytes.Replace(bytes.Repeat(newline, bytes.Count(text, newline)), newline, []byte("#\n"), 1)
}
