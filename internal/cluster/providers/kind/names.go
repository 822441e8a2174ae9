package kind

import (
	"path"
	"strings"
)

// hasRegistry reports whether an image's name starts with a host.
func hasRegistry(image string) bool {
	first, _, hasPath := strings.Cut(image, "/")
	return hasPath && (first == "localhost" || strings.ContainsAny(first, ".:"))
}

// fullName spells an image as a node does: widget is docker.io/library/widget:latest.
func fullName(image string) string {
	if !hasRegistry(image) {
		image = "docker.io/" + image
	}
	if rest, onHub := strings.CutPrefix(image, "docker.io/"); onHub && !strings.Contains(rest, "/") {
		image = "docker.io/library/" + rest
	}
	return withTag(image)
}

func withTag(image string) string {
	if strings.Contains(path.Base(image), ":") {
		return image
	}
	return image + ":latest"
}

// storedNames lists the names under which the engine may have an image. Podman files what it builds under localhost/,
// and would take a short name for the end of any registry's.
func (e *engine) storedNames(image string) []string {
	if e.program != podman || hasRegistry(image) {
		return []string{image}
	}
	return []string{"localhost/" + withTag(image), fullName(image)}
}

// pullName is the name to pull an image by. Podman has no default registry, and kind gives it a digest without the tag.
func (e *engine) pullName(image string) string {
	if e.program != podman {
		return image
	}
	tagged, digest, hasDigest := strings.Cut(image, "@")
	tagged = fullName(tagged)
	if !hasDigest {
		return tagged
	}
	return tagged[:strings.LastIndexByte(tagged, ':')] + "@" + digest
}
