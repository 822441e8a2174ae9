package binaries

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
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
	maxLookupBytes  = 1 << 20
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
	text, err := lookUp(ctx, url+".sha256")
	// A mirror may have made the file with sha256sum, which adds the name.
	checksum, _, _ := strings.Cut(strings.TrimSpace(string(text)), " ")
	return download{url, checksum}, err
}

// fetch puts the program into dir, and fails unless it has the published checksum.
func (p publisher) fetch(ctx context.Context, version, dir string) error {
	found, err := p.locate(ctx, p.url, version)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, controllerManager)
	if err := save(ctx, found.url, path); err != nil {
		return err
	}
	checksum, err := checksumOf(path)
	if err == nil && !strings.EqualFold(checksum, found.sha256) {
		return errors.New("the download does not have its published checksum")
	}
	return err
}

func lookUp(ctx context.Context, url string) ([]byte, error) {
	body, err := get(ctx, url, lookupTimeout)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(io.LimitReader(body, maxLookupBytes))
}

func save(ctx context.Context, url, path string) error {
	body, err := get(ctx, url, downloadTimeout)
	if err != nil {
		return err
	}
	defer body.Close()
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, body)
	return errors.Join(err, file.Close())
}

func get(ctx context.Context, url string, timeout time.Duration) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Timeout: timeout}).Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close() // The status says all.
		return nil, fmt.Errorf("%s: %s", request.URL.Redacted(), response.Status)
	}
	return response.Body, nil
}
