package binaries

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

const (
	mirrorVariable = "HANDSOFF_KUBERNETES_MIRROR"
	// kubernetesReleases has the control plane for Linux only.
	kubernetesReleases = "https://dl.k8s.io/release"
	// kwokRepository has the unofficial builds for macOS that kwokctl uses.
	kwokRepository = "https://api.github.com/repos/kwok-ci/k8s"

	// lookupTimeout is all that a firewall costs which drops the connection.
	lookupTimeout   = 10 * time.Second
	downloadTimeout = 15 * time.Minute
)

// A publisher has kube-controller-manager for this machine.
type publisher struct {
	url    string
	locate func(ctx context.Context, url, version string) (download, error)
}

// download is where a program is, and the checksum that its publisher gives for it.
type download struct{ url, sha256 string }

func choosePublisher() publisher {
	mirror := strings.TrimSuffix(os.Getenv(mirrorVariable), "/")
	if mirror == "" && runtime.GOOS == "darwin" {
		return publisher{kwokRepository, locateOnGitHub}
	}
	return publisher{cmp.Or(mirror, kubernetesReleases), locateInRelease}
}

func locateInRelease(ctx context.Context, releases, version string) (download, error) {
	url := fmt.Sprintf("%s/v%s/bin/%s/%s/%s", releases, version, runtime.GOOS, runtime.GOARCH, controllerManager)
	var text strings.Builder
	err := get(ctx, url+".sha256", lookupTimeout, &text)
	// A mirror may have made the file with sha256sum, which adds the name.
	checksum, _, _ := strings.Cut(strings.TrimSpace(text.String()), " ")
	return download{url, checksum}, err
}

func (p publisher) source(version string) source {
	name := p.url
	if parsed, err := url.Parse(name); err == nil {
		name = parsed.Redacted()
	}
	return source{"a download from " + name, func(ctx context.Context, dir string) (string, error) { return dir, p.fetch(ctx, version, dir) }}
}

// fetch puts the program into dir, if it has the published checksum.
func (p publisher) fetch(ctx context.Context, version, dir string) error {
	found, err := p.locate(ctx, p.url, version)
	if err != nil {
		return err
	}
	var program bytes.Buffer
	if err := get(ctx, found.url, downloadTimeout, &program); err != nil {
		return err
	}
	if !strings.EqualFold(fmt.Sprintf("%x", sha256.Sum256(program.Bytes())), found.sha256) {
		return errors.New("the download does not have its published checksum")
	}
	return os.WriteFile(filepath.Join(dir, controllerManager), program.Bytes(), 0o755)
}

func get(ctx context.Context, url string, timeout time.Duration, into io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := (&http.Client{Timeout: timeout}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", request.URL.Redacted(), response.Status)
	}
	_, err = io.Copy(into, response.Body)
	return err
}
