package kind

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kind/pkg/apis/config/defaults"

	"github.com/handsoff-e2e/handsoff/internal/cluster/binaries"
)

const stockRepository = "kindest/node"

// stockImages has a published image for each minor version. kind publishes few patch releases, and not always the first.
// Its release notes list them, with the digests by which it asks that they be named.
var stockImages = []string{
	defaults.Image,
	stockRepository + ":v1.36.4@sha256:099e049362a1526b2db71494e1947aae99bd16290d7c895f2b7ea312e3cbfaed",
	stockRepository + ":v1.35.5@sha256:ce977ae6d65918d0b58a5f8b5e940429c2ce42fa3a5619ec2bbc60b949c0ac95",
	stockRepository + ":v1.34.11@sha256:44e222ee2132dab25ff87301682f89eb82c7880ea3a1bf543bfe9708fd08d67d",
	stockRepository + ":v1.33.12@sha256:3f5c8443c620245e4d355cfe09e96a91ead32ceaa569d3f1ca9edf0cb2fe2ff4",
	stockRepository + ":v1.32.11@sha256:5fc52d52a7b9574015299724bd68f183702956aa4a2116ae75a63cb574b35af8",
	stockRepository + ":v1.31.14@sha256:6f86cf509dbb42767b6e79debc3f2c32e4ee01386f0489b3b2be24b0a55aac2b",
	stockRepository + ":v1.30.13@sha256:397209b3d947d154f6641f2d0ce8d473732bd91c87d9575ade99049aa33cd648",
}

// stockImage returns kind's image for a minor or an exact version. For one that is not listed, it can only guess the tag.
func stockImage(version string) string {
	version = cmp.Or(strings.TrimPrefix(version, "v"), binaries.DefaultVersion)
	for _, image := range stockImages {
		if strings.HasPrefix(versionOf(image)+".", version+".") {
			return image
		}
	}
	if strings.Count(version, ".") == 1 {
		version += ".0"
	}
	return stockRepository + ":v" + version
}

var versionTag = regexp.MustCompile(`:v(1\.\d+\.\d+)(@|$)`)

// versionOf reads a node image's tag. It returns "" for a tag that is no version.
func versionOf(image string) string {
	if match := versionTag.FindStringSubmatch(image); match != nil {
		return match[1]
	}
	return ""
}

// pullAdvice helps with an image of kind's whose tag was guessed.
func pullAdvice(image string) string {
	if !strings.HasPrefix(image, stockRepository+":") || slices.Contains(stockImages, image) {
		return ""
	}
	var versions []string
	for _, each := range stockImages {
		versions = append(versions, versionOf(each))
	}
	return "\nkind has no image for most patch releases; it has these: " + strings.Join(versions, ", ")
}

// ExpectedVersion returns the version in the tag of the node image that Up would start, or "" if the tag does not tell.
func (c *Cluster) ExpectedVersion() string {
	config, err := ReadConfig(c.Config)
	if err != nil || c.Reuse != "" {
		return ""
	}
	setImages(config, c.Image, c.Version)
	return versionOf(config.Nodes[0].Image)
}
