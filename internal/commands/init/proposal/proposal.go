// Package proposal writes a first profile, from what the working folder holds and from what the operator does.
package proposal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/newfile"
	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/commands/init/probe"
	"github.com/handsoff-e2e/handsoff/internal/commands/init/project"
	"github.com/handsoff-e2e/handsoff/internal/profile"
)

// Request is what the user asked for. Its paths are relative to the working folder.
type Request struct {
	Profile        string
	Command, Setup []string
	// Try insists on a probe of the project's program, and OnlyRead rules one out. A Command always gets one.
	Try, OnlyRead     bool
	KubernetesVersion string
	Timeout           time.Duration
}

// Proposal is a profile before it is written.
type Proposal struct {
	Request
	project  *project.Project
	operator operator
	watches  []watch
	notes    []string
	wasTried bool
	// dir is the profile's folder, and here the working one. Neither has a link in it.
	dir, here string
}

// New reads the project. It refuses a request whose profile could not be written, before anything is run for it.
func New(request Request) (p *Proposal, err error) {
	p = &Proposal{Request: request}
	at := yamlfile.Position{File: request.Profile}
	if _, err := os.Lstat(request.Profile); err == nil {
		return nil, at.Errorf("it exists, and init overwrites nothing; name another file with -f")
	}
	if p.dir, err = realFolder(filepath.Dir(request.Profile)); err != nil {
		return nil, at.Errorf("its folder cannot be used: %v", err)
	}
	if p.here, err = realFolder("."); err != nil {
		return nil, err
	}
	if p.project, err = project.Read(project.Hints{Setup: request.Setup, Binary: binaryOf(p.here, request.Command)}); err != nil {
		return nil, err
	}
	p.notes = p.project.Notes
	if err := p.chooseOperator(); err != nil {
		return nil, err
	}
	p.declareWatches()
	return p, nil
}

func realFolder(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute + string(filepath.Separator))
}

// Learn takes the watches from the operator itself, if it can be run here. dir is private.
func (p *Proposal) Learn(ctx context.Context, dir string, progress func(line string)) error {
	isDemanded := p.Try || len(p.Command) > 0
	if !isDemanded && (p.OnlyRead || p.project.Program == nil) {
		return nil
	}
	err := p.runTrial(ctx, dir, progress)
	if flag := p.operator.electionFlag(); flag >= 0 && errors.Is(err, probe.ErrSilent) && strings.Contains(err.Error(), noElectionNamespace) {
		p.note("leader election is off, as it needs the in-cluster config, which this system cannot give a command")
		p.operator.command[flag] = "--" + project.FlagName(p.operator.command[flag]) + "=false"
		err = p.runTrial(ctx, dir, progress)
	}
	if err == nil || isDemanded || ctx.Err() != nil {
		return err
	}
	p.note("the profile goes by the project's files alone, as the operator could not be tried: %v", err)
	return nil
}

// noElectionNamespace is what controller-runtime logs then.
const noElectionNamespace = "unable to find leader election namespace"

func (p *Proposal) runTrial(ctx context.Context, dir string, progress func(line string)) error {
	dir, err := os.MkdirTemp(dir, "")
	if err != nil {
		return err
	}
	tried := *p
	if len(p.operator.build) > 0 {
		// The project's own binary is a file like any other, which init does not replace.
		binary := filepath.Join(dir, "operator")
		tried.operator.build, tried.operator.command = p.goBuild(binary), slices.Concat([]string{binary}, p.operator.command[1:])
	}
	loaded, err := profile.LoadUnwritten(p.Profile, tried.renderHead().String())
	if err != nil {
		return err
	}
	t := probe.Probe{Profile: loaded, Timeout: p.Timeout, Samples: p.sampleObjects, Labels: p.guessLabels(), Dir: dir, Progress: progress}
	result, err := t.Run(ctx)
	if err != nil {
		return err
	}
	p.notes = append(p.notes, result.Notes...)
	p.takeWatches(result.Watched)
	return nil
}

// Write makes the files, and returns what to tell the user. run is the command that runs the profile.
func (p *Proposal) Write(run string) (string, error) {
	var files []newfile.File
	for i, each := range p.watches {
		file := p.sampleFile(each.kind, each.Candidate, files)
		if p.watches[i].sample = file.Path; file.Content != "" {
			files = append(files, file)
		}
	}
	text := p.render(run)
	files = append(files, newfile.File{Path: p.Profile, Content: text})
	fresh := slices.DeleteFunc(slices.Clone(files), func(file newfile.File) bool {
		_, err := os.Lstat(file.Path)
		return err == nil
	})
	if err := newfile.WriteAll(files...); err != nil {
		return "", yamlfile.Position{File: p.Profile}.Errorf("nothing was written: %v", err)
	}
	return p.summary(fresh, text, run), nil
}

// fromProfile turns a path from the working folder into one from the profile's.
func (p *Proposal) fromProfile(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return relative(p.dir, p.absolute(path))
}

func (p *Proposal) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.here, path)
}

func relative(from, to string) string {
	path, _ := filepath.Rel(from, to) // Both are absolute.
	return path
}

func (p *Proposal) allFromProfile(paths []string) (all []string) {
	for _, path := range paths {
		all = append(all, p.fromProfile(path))
	}
	return all
}

func (p *Proposal) note(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}
