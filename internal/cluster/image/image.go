// Package image builds a container image of one program, with no Dockerfile and no daemon.
package image

import (
	"archive/tar"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/klauspost/compress/gzip"
)

const (
	// Program is the program's path in the image.
	Program    = "/handsoff"
	libraryDir = "/lib"
	// user is numeric, so that a kubelet can tell that it is not root.
	user = "65532:65532"
)

// ofProgram returns the image of a Linux program, which is the same for the same program. Its layer is a file in dir.
func ofProgram(ctx context.Context, program, architecture, dir string) (v1.Image, error) {
	files, err := libraries(ctx, program)
	if err != nil {
		return nil, fmt.Errorf("finding the libraries of %s: %w", program, err)
	}
	files[Program] = program

	archive, err := os.CreateTemp(dir, "layer-")
	if err != nil {
		return nil, err
	}
	if err := errors.Join(writeLayer(archive, files), archive.Close()); err != nil {
		return nil, fmt.Errorf("making an image of %s: %w", program, err)
	}
	layer, err := tarball.LayerFromFile(archive.Name())
	if err != nil {
		return nil, err
	}
	base, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: architecture, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{Entrypoint: []string{Program}, User: user, Env: []string{"LD_LIBRARY_PATH=" + libraryDir}},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}

// writeLayer takes a map from each path in the image to the file on this machine.
func writeLayer(out io.Writer, files map[string]string) error {
	compressed, _ := gzip.NewWriterLevel(out, gzip.BestSpeed) // The level is valid.
	archive := tar.NewWriter(compressed)
	for _, target := range slices.Sorted(maps.Keys(files)) {
		if err := add(archive, strings.TrimPrefix(target, "/"), files[target]); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

// add copies only what is loaded into memory. The rest, a third of a Go program, is for debuggers.
func add(archive *tar.Writer, name, source string) error {
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer file.Close()
	binary, err := elf.NewFile(file)
	if err != nil {
		return err
	}
	var size int64
	for _, segment := range binary.Progs {
		size = max(size, int64(segment.Off+segment.Filesz))
	}
	if err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: size}); err != nil {
		return err
	}
	_, err = io.CopyN(archive, file, size)
	return err
}
