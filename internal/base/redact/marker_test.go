package redact

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/url"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheMarkerIsFoundAndMaskedAtEveryOffsetOfEveryEncoding(t *testing.T) {
	g, secrets := NewWithT(t), &Secrets{}
	marker := NewMarker(secrets)
	inBase64 := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	for want, encode := range map[string]func(string) string{
		"plain or URL-encoded":  url.QueryEscape,
		"in base64":             inBase64,
		"in base64, twice over": func(text string) string { return inBase64(`{"k":"` + inBase64(text) + `"}`) },
		"in hex":                func(text string) string { return hex.EncodeToString([]byte(text)) },
		"as a list of bytes":    func(text string) string { return fmt.Sprintf("%d", []byte(text)) },
	} {
		for offset := range 9 {
			text := []byte(encode(strings.Repeat("/", offset) + marker.Value + "&more"))
			g.Expect(marker.Find(text)).To(Equal(want))
			g.Expect(marker.Find(secrets.Mask(text))).To(BeEmpty(), want)
		}
		g.Expect(marker.Find([]byte(encode(marker.Value[:10])))).To(BeEmpty(), want)
	}
}
