package project

import (
	"bytes"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
)

// The search is bounded, as the folder may be somebody's home.
const (
	searchDepth   = 4
	searchEntries = 20_000
	searchBytes   = 8 << 20
)

// findings are what a search has come across, in the order of their paths.
type findings struct {
	manifests []manifest
	// charts and kustomizations are folders.
	charts, kustomizations []string
}

// manifest is a file with objects, or one that looks like it and cannot be read.
type manifest struct {
	path    string
	objects []yamlfile.Object
	mistake error
}

func search(root string) (found findings) {
	visited := 0
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		within, _ := filepath.Rel(root, path) // It starts with root.
		switch visited++; {
		case visited > searchEntries:
			return filepath.SkipAll
		case err != nil || path == root:
		case entry.IsDir() && (isForeign(entry.Name()) || depth(within) > searchDepth):
			return filepath.SkipDir
		case entry.Name() == "Chart.yaml":
			found.charts = append(found.charts, filepath.Dir(path))
		case slices.Contains(konfig.RecognizedKustomizationFileNames(), entry.Name()):
			found.kustomizations = append(found.kustomizations, filepath.Dir(path))
		default:
			if file := manifestAt(path, entry); len(file.objects) > 0 || file.mistake != nil {
				found.manifests = append(found.manifests, file)
			}
		}
		return nil
	})
	return found
}

func manifestAt(path string, entry fs.DirEntry) manifest {
	file := manifest{path: path}
	if !isYAML(path) {
		return file
	}
	if info, err := entry.Info(); err != nil || !info.Mode().IsRegular() || info.Size() > searchBytes {
		return file
	}
	if text, err := yamlfile.ReadText(path); err == nil && bytes.Contains(text, []byte("apiVersion")) {
		file.objects, file.mistake = yamlfile.Objects(path)
	}
	return file
}

func isYAML(path string) bool { return filepath.Ext(path) == ".yaml" || filepath.Ext(path) == ".yml" }

func depth(path string) int { return len(strings.Split(path, string(filepath.Separator))) }

// isForeign is true of a folder that holds what is not the operator's own, or is no whole object.
func isForeign(folder string) bool {
	return folder != "." && strings.HasPrefix(folder, ".") ||
		slices.Contains([]string{"vendor", "node_modules", "venv", "third_party", "testdata", "templates", "patches", "_artifacts"}, folder)
}

func isTestFolder(folder string) bool {
	return slices.Contains([]string{"test", "tests", "e2e", "integration", "hack", "make", "ci", "benchmark"}, folder)
}

// isSideFolder is true of a folder whose workloads are not the operator.
func isSideFolder(folder string) bool {
	return isTestFolder(folder) || slices.Contains([]string{"example", "examples", "samples", "doc", "docs", "contrib"}, folder)
}

// isUnder reports whether any part of the path is such a folder.
func isUnder(path string, is func(folder string) bool) bool {
	return slices.ContainsFunc(strings.Split(path, string(filepath.Separator)), is)
}
