package image

import (
	"bytes"
	"context"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/handsoff-e2e/handsoff/internal/base/process"
)

const mainPackage = "github.com/handsoff-e2e/handsoff/cmd/handsoff"

// OfSelf returns an image of this very program. Where that cannot run on the architecture's Linux, it compiles handsoff for it.
func OfSelf(ctx context.Context, architecture, dir string) (v1.Image, error) {
	program, err := os.Executable()
	if runtime.GOOS != "linux" || runtime.GOARCH != architecture {
		program, err = compile(ctx, architecture, dir)
	}
	if err != nil {
		return nil, err
	}
	return ofProgram(ctx, program, architecture, dir)
}

func compile(ctx context.Context, architecture, dir string) (string, error) {
	program := filepath.Join(dir, "handsoff-linux-"+architecture)
	var output bytes.Buffer
	cmd := exec.Command("go", "build", "-o", program, mainPackage)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "GOOS=linux", "GOARCH="+architecture, "CGO_ENABLED=0"), &output, &output
	if err := process.Run(ctx, cmd); err != nil {
		return "", fmt.Errorf("the nodes need handsoff for linux/%s; run it in a Go module that requires it, "+
			"or name an image of it with --recorder-image: %w\n%s", architecture, err, bytes.TrimSpace(output.Bytes()))
	}
	return program, nil
}

// libraries maps paths in the image to the loader and the libraries that a program needs. With cgo on, Go links to the C library.
func libraries(ctx context.Context, program string) (map[string]string, error) {
	binary, err := elf.Open(program)
	if err != nil {
		return nil, err
	}
	defer binary.Close()
	at := slices.IndexFunc(binary.Progs, func(segment *elf.Prog) bool { return segment.Type == elf.PT_INTERP })
	if at < 0 {
		return map[string]string{}, nil
	}
	name, err := io.ReadAll(binary.Progs[at].Open())
	if err != nil {
		return nil, err
	}
	loader := string(bytes.TrimRight(name, "\x00"))

	// The loaders of glibc and musl both print "libc.so.6 => /lib/libc.so.6 (0x...)".
	var list strings.Builder
	cmd := exec.Command(loader, "--list", program)
	cmd.Stdout = &list
	if err := process.Run(ctx, cmd); err != nil {
		return nil, err
	}
	files := map[string]string{loader: loader}
	for line := range strings.Lines(list.String()) {
		if words := strings.Fields(line); len(words) >= 3 && words[1] == "=>" {
			files[path.Join(libraryDir, path.Base(words[0]))] = words[2]
		}
	}
	return files, nil
}
