package binaries

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// failedAttempt is kept where the controller manager would be, so that a machine with no network tries only once.
type failedAttempt struct {
	Sources []string `json:"sources"`
	Cause   string   `json:"cause"`
}

// complete gives a set in the cache its controller manager, or says why it has none. Only the end of ctx is an error.
func (f Finder) complete(ctx context.Context, set Set) (Set, error) {
	path := filepath.Join(filepath.Dir(set.APIServer), controllerManager)
	err := verify(ctx, path)
	if err != nil && ctx.Err() == nil {
		if !errors.Is(err, fs.ErrNotExist) {
			f.Progress(damage{filepath.Dir(path), err}.String())
		}
		err = f.tryOnce(ctx, set.Version, path)
	}
	if err != nil {
		set.Incomplete = err.Error()
	} else {
		set.ControllerManager = path
	}
	return set, context.Cause(ctx)
}

// tryOnce installs the controller manager, unless the same sources have failed before.
func (f Finder) tryOnce(ctx context.Context, version, path string) error {
	f.Version = version
	installers := f.controllerManagerInstallers()
	var last, attempt failedAttempt
	for _, each := range installers {
		attempt.Sources = append(attempt.Sources, each.name)
	}

	record := path + ".failed"
	text, _ := os.ReadFile(record) // There is none before the first failure.
	if json.Unmarshal(text, &last) != nil || !slices.Equal(last.Sources, attempt.Sources) {
		err := f.installControllerManager(ctx, installers, path)
		if err == nil || ctx.Err() != nil {
			_ = os.Remove(record) // It is read only while the program is missing.
			return err
		}
		attempt.Cause = strings.ReplaceAll(err.Error(), "\n", "; ")
		text, _ = json.Marshal(attempt)       // It holds only strings.
		_ = os.WriteFile(record, text, 0o644) // A read-only cache fails before any download.
		last = attempt
	}
	return fmt.Errorf("it could not be installed (%s); to try again, remove %s, or name a mirror in %s", last.Cause, record, mirrorVariable)
}

func (f Finder) controllerManagerInstallers() []installer {
	publisher := choosePublisher()
	name := publisher.url
	if parsed, err := url.Parse(name); err == nil {
		name = parsed.Redacted()
	}
	return f.afterMicromamba(installer{"a download from " + name, func(ctx context.Context, scratch string) (string, error) {
		return scratch, publisher.fetch(ctx, f.Version, scratch)
	}})
}

func (f Finder) installControllerManager(ctx context.Context, installers []installer, path string) error {
	cache := filepath.Dir(filepath.Dir(path))
	unlock, err := f.lock(ctx, cache)
	if err != nil {
		return err
	}
	defer unlock()
	if verify(ctx, path) == nil {
		// Another run has installed it meanwhile.
		return nil
	}
	return f.installWithAny(ctx, installers, controllerManager+" "+f.Version, cache, func(dir string) error {
		fetched := filepath.Join(dir, controllerManager)
		if err := verify(ctx, fetched); err != nil {
			return err
		}
		if err := errors.Join(os.RemoveAll(path), os.RemoveAll(fingerprintFile(path))); err != nil {
			return err
		}
		return errors.Join(os.Rename(fetched, path), os.Rename(fingerprintFile(fetched), fingerprintFile(path)))
	})
}
