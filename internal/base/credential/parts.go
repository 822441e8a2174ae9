package credential

import (
	"encoding/base64"
	"errors"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// part is a value, with the key that it stands under.
type part struct{ key, value string }

// maxNesting is how many formats may stand within each other, as a URL in a script in JSON in base64 does.
const maxNesting = 6

// partsOf returns the values inside a text, and those inside them.
func partsOf(text string) (all []part) {
	seen, outer := map[part]bool{}, []part{{value: text}}
	for range maxNesting {
		var inner []part
		for _, each := range outer {
			for _, found := range each.open() {
				found.value = strings.TrimSpace(found.value)
				if !seen[found] && !isEncodedCertificate(found.value) {
					seen[found], inner = true, append(inner, found)
				}
			}
		}
		all, outer = append(all, inner...), inner
	}
	return all
}

// isEncodedCertificate is true of a kubeconfig's certificate-authority-data, which is also a webhook's caBundle.
func isEncodedCertificate(value string) bool {
	decoded, ok := fromBase64(value)
	return ok && publicShape.MatchString(decoded) && !privateKey.MatchString(decoded)
}

func fromBase64(value string) (string, bool) {
	decoded, err := base64.StdEncoding.DecodeString(value)
	return string(decoded), err == nil && len(decoded) >= minLength && utf8.Valid(decoded)
}

// open undoes one format.
func (p part) open() []part {
	if decoded, ok := fromBase64(p.value); ok {
		// A dockerconfigjson has "user:password" so, and HTTP's Basic scheme does too.
		if _, password, found := strings.Cut(decoded, ":"); found && (p.key == "auth" || p.key == "token") {
			return []part{{"password", password}}
		}
		return []part{{p.key, decoded}}
	}
	if !utf8.ValidString(p.value) || !strings.ContainsAny(p.value, ":= \t>@[") {
		return nil
	}
	if leaves := leavesOfYAML(p.value); len(leaves) > 0 {
		return leaves
	}
	return settingsIn(keyMaterial.ReplaceAllString(p.value, ""))
}

// leavesOfYAML reads JSON too. It returns nil unless all of the text is mappings and lists.
func leavesOfYAML(text string) (leaves []part) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return leaves
		} else if err != nil || document.Content[0].Value != "" {
			return nil
		}
		leaves = appendLeaves(leaves, "", document.Content[0])
	}
}

// appendLeaves follows no alias, whose anchor it has passed already.
func appendLeaves(leaves []part, key string, node *yaml.Node) []part {
	switch node.Kind {
	case yaml.ScalarNode:
		return append(leaves, part{key, node.Value})
	case yaml.SequenceNode:
		for _, item := range node.Content {
			leaves = appendLeaves(leaves, key, item)
		}
	case yaml.MappingNode:
		name := "value"
		for pair := range slices.Chunk(node.Content, 2) {
			// A container's variables are {name: DB_PASSWORD, value: ...}.
			switch key = pair[0].Value; key {
			case "name":
				name = pair[1].Value
			case "value":
				key = name
			}
			leaves = appendLeaves(leaves, key, pair[1])
		}
	}
	return leaves
}

const quoted = `"(?:\\.|[^"\\])*"|'[^']*'`

var (
	// keyMaterial is a block of PEM or a public SSH key, in which no password stands.
	keyMaterial = regexp.MustCompile(`-----BEGIN (?s:.*?)-----END [A-Z ]*-----|(ssh|ecdsa-sha2)-\w+ [\w+/=]{16,}`)
	// Each of these has a key and a value.
	settings = []*regexp.Regexp{
		// A line of an env, properties, INI or TOML file, or of redis.conf.
		regexp.MustCompile(`(?m)^[ \t]*(?:export )?([\w.-]+)(?:[ \t]*[=:]|[ \t])(.+)`),
		// One of several on a line, as in a connection string or a query.
		regexp.MustCompile(`([\w.-]+)["']?(?:=|[ \t]+=[ \t]*|:[ \t]*)(` + quoted + `|[^\s"',;&{(<$][^\s"',;&]*)`),
		// An element of XML.
		regexp.MustCompile(`<([\w.-]+)>([^<]+)<`),
	}
	// This has the password of a URL, or that of a DSN such as user:password@tcp(host).
	userInfo = regexp.MustCompile(`://[^\s/:@]*:([^\s/]+)@|(?:^|[\s"'=])[\w.-]+:([^\s/]\S*)@(?:tcp\(|unix\(|/)`)
	header   = regexp.MustCompile(`\b(?:Bearer|Basic) ([\w.~+/=-]+)`)
)

func settingsIn(text string) (found []part) {
	for _, setting := range settings {
		for _, match := range setting.FindAllStringSubmatch(text, -1) {
			found = append(found, part{match[1], unquote(strings.TrimSpace(match[2]))})
		}
	}
	for _, match := range userInfo.FindAllStringSubmatch(text, -1) {
		password := match[1] + match[2]
		if decoded, err := url.PathUnescape(password); err == nil {
			password = decoded
		}
		found = append(found, part{"password", password})
	}
	for _, match := range header.FindAllStringSubmatch(text, -1) {
		found = append(found, part{"token", match[1]})
	}
	return found
}

func unquote(value string) string {
	if plain, err := strconv.Unquote(value); err == nil {
		return plain
	}
	return strings.Trim(value, `"'`)
}
