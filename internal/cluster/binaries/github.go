package binaries

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
)

// kwokTagSuffix follows the Kubernetes version in the tag of a release for this machine.
const kwokTagSuffix = "-kwok.0-" + runtime.GOOS + "-" + runtime.GOARCH

// locateOnGitHub takes the digest that GitHub made at the upload, as kwok's releases publish no checksum.
// GitHub has made those only since June 2025. For an older release, the newest of the same minor version does as well.
func locateOnGitHub(ctx context.Context, repository, wanted string) (download, error) {
	found, err := locateAsset(ctx, repository, wanted)
	if err != nil || found.sha256 != "" {
		return found, err
	}
	newest, err := newestPatch(ctx, repository, version.MustParseGeneric(wanted))
	if err != nil {
		return download{}, err
	}
	found, err = locateAsset(ctx, repository, newest.String())
	if err == nil && found.sha256 == "" {
		return download{}, fmt.Errorf("GitHub has no digest for the %s of %s, so it could not be verified; use a newer Kubernetes",
			controllerManager, newest)
	}
	return found, err
}

// locateAsset leaves the checksum empty where the release has none.
func locateAsset(ctx context.Context, repository, patch string) (download, error) {
	var release struct {
		Assets []struct {
			Name   string `json:"name"`
			URL    string `json:"browser_download_url"`
			Digest string `json:"digest"`
		} `json:"assets"`
	}
	if err := askGitHub(ctx, repository+"/releases/tags/v"+patch+kwokTagSuffix, &release); err != nil {
		return download{}, err
	}
	for _, asset := range release.Assets {
		if asset.Name == controllerManager {
			return download{asset.URL, strings.TrimPrefix(asset.Digest, "sha256:")}, nil
		}
	}
	return download{}, fmt.Errorf("the release of %s has no %s", patch, controllerManager)
}

func newestPatch(ctx context.Context, repository string, newest *version.Version) (*version.Version, error) {
	var tags []struct{ Ref string }
	err := askGitHub(ctx, fmt.Sprintf("%s/git/matching-refs/tags/v%d.%d.", repository, newest.Major(), newest.Minor()), &tags)
	for _, tag := range tags {
		name, isForThisMachine := strings.CutSuffix(strings.TrimPrefix(tag.Ref, "refs/tags/"), kwokTagSuffix)
		if patch, err := version.ParseGeneric(name); err == nil && isForThisMachine && patch.GreaterThan(newest) {
			newest = patch
		}
	}
	return newest, err
}

func askGitHub[T any](ctx context.Context, url string, answer *T) error {
	var text bytes.Buffer
	if err := get(ctx, url, lookupTimeout, &text); err != nil {
		return err
	}
	if err := json.Unmarshal(text.Bytes(), answer); err != nil {
		return fmt.Errorf("reading %s: %w", url, err)
	}
	return nil
}
