package binaries

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// serveGitHub has a release of each version. Only those that are mapped to true have digests.
func serveGitHub(t *testing.T, hasDigest map[string]bool) publisher {
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	var tags []string
	for version, has := range hasDigest {
		tag, digest := fmt.Sprintf("v%s-kwok.0-%s-%s", version, runtime.GOOS, runtime.GOARCH), "null"
		if has {
			digest = fmt.Sprintf(`"sha256:%x"`, sha256.Sum256(versionScript(version)))
		}
		tags = append(tags, tag, "v"+version+"0-kwok.0-windows-arm64")
		mux.HandleFunc("/download/"+tag, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(versionScript(version)) })
		mux.HandleFunc("/releases/tags/"+tag, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprintf(w, `{"assets": [{"name": "kubectl", "digest": "sha256:00"}, {"name": %q, "browser_download_url": %q, "digest": %s}]}`,
				controllerManager, server.URL+"/download/"+tag, digest)
		})
	}
	mux.HandleFunc("/git/matching-refs/tags/{prefix}", func(w http.ResponseWriter, r *http.Request) {
		refs := []map[string]string{}
		for _, tag := range tags {
			if strings.HasPrefix(tag, r.PathValue("prefix")) {
				refs = append(refs, map[string]string{"ref": "refs/tags/" + tag})
			}
		}
		_ = json.NewEncoder(w).Encode(refs)
	})
	return publisher{server.URL, locateOnGitHub}
}

func TestAGitHubReleaseWithNoDigestGivesWayToTheNewestOfItsMinorVersion(t *testing.T) {
	github := serveGitHub(t, map[string]bool{"1.33.0": false, "1.33.9": true, "1.33.12": true, "1.34.1": true, "1.34.2": true})
	for wanted, taken := range map[string]string{"1.33.0": "1.33.12", "1.34.1": "1.34.1"} {
		g, dir := NewWithT(t), t.TempDir()
		g.Expect(github.fetch(t.Context(), wanted, dir)).To(Succeed())
		g.Expect(os.ReadFile(filepath.Join(dir, controllerManager))).To(Equal(versionScript(taken)))
	}
}

func TestNothingIsDownloadedFromGitHubWithoutADigest(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	github := serveGitHub(t, map[string]bool{"1.29.5": false, "1.29.15": false, "1.30.14": true})
	g.Expect(github.fetch(t.Context(), "1.29.5", dir)).To(MatchError(ContainSubstring("no digest for the kube-controller-manager of 1.29")))
	g.Expect(os.ReadDir(dir)).To(BeEmpty())
}
