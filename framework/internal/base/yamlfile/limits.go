package yamlfile

// The limits on one file. docs/files.md states them, beside what a dump of 5,000 pods needs.
const (
	maxFileBytes = 1 << 30
	maxDepth     = 200
	// These two bound what all aliases together add to the file.
	maxAliasedValues = 10_000_000
	maxAliasedBytes  = 256 << 20
	// maxSettings bounds a file of settings, such as a profile, with its aliases expanded.
	maxSettings = 10_000
)

func tooDeep(at Position) error {
	return at.Errorf("values nest more than %d levels deep, which is the limit", maxDepth)
}
