//go:build linux

// Command ginkgo-e2e is the program behind hack/ginkgo-e2e.sh. It runs Ginkgo, interrupts it
// when the job is aborted, and sees to it that a job which fails has a failing case.
//
// It imports only the standard library, so that it works when nothing else can be built.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
)

var errAborted = errors.New("the job was aborted")

type options struct {
	suite, via    string
	boskos, lease string
	suiteFlags    []string
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("ginkgo-e2e: ")
	if os.Getenv("ARTIFACTS") == "" {
		log.Fatal("start this through hack/ginkgo-e2e.sh")
	}
	if os.Args[0] != supervisorName {
		code, err := front()
		if err != nil {
			log.Fatal("the supervisor: ", err)
		}
		os.Exit(code)
	}

	// Printing to a job that is gone must not end the cleanup.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, folder := untilAborted(), artifacts(os.Getenv("ARTIFACTS"))
	output := &console{out: os.Stdout, aborted: func() bool { return ctx.Err() != nil }}
	err := run(ctx, folder, output)
	if errors.Is(err, flag.ErrHelp) {
		return
	}
	if err := folder.account(err, output.end()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, folder artifacts, output io.Writer) error {
	o, err := parse(os.Args[1:])
	if err != nil {
		return err
	}
	environment := os.Environ()
	if o.lease != "" {
		leased, err := newBoskos(o.boskos).acquire(ctx, o.lease)
		if err != nil {
			return err
		}
		defer leased.release()
		environment = append(environment, leased.environment...)
	}
	return supervise(ctx, o.command(), environment, folder, output)
}

func parse(args []string) (options, error) {
	var o options
	flags := flag.NewFlagSet("hack/ginkgo-e2e.sh [FLAGS] [-- SUITE FLAGS]", flag.ContinueOnError)
	flags.StringVar(&o.suite, "suite", "./e2e", "the suite's package, or its compiled test binary")
	flags.StringVar(&o.via, "via", "", "a program that prepares the job, and then executes its arguments, which are the Ginkgo command")
	flags.StringVar(&o.lease, "lease", "", "type of the Boskos resource to hold during the run, such as gce-project or aws-account")
	flags.StringVar(&o.boskos, "boskos", "", "URL of the Boskos server")
	if err := flags.Parse(args); err != nil {
		return o, fmt.Errorf("bad usage (the suite's flags go after --): %w", err)
	}
	o.suiteFlags = flags.Args()
	switch {
	case (o.lease == "") != (o.boskos == ""):
		return o, errors.New("--lease and --boskos need each other")
	case len(o.suiteFlags) > 0 && !strings.HasPrefix(o.suiteFlags[0], "-"):
		return o, fmt.Errorf("unexpected argument %q; name a suite with --suite", o.suiteFlags[0])
	case slices.ContainsFunc(o.suiteFlags, isArtifactsFlag):
		return o, errors.New("set $ARTIFACTS in place of --artifacts, since the first report is written before any flag is read")
	}
	return o, nil
}

func isArtifactsFlag(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	return name == "--artifacts" || name == "-artifacts"
}

func (o options) command() []string {
	// The job's own timeout rules. Ginkgo's defaults would end a cloud run after an hour,
	// and give up on an interrupted one's summary after 30 s, while the cluster is being deleted.
	command := []string{"go", "tool", "ginkgo", "-p", "--no-color", "--timeout=24h", "--grace-period=1h", o.suite, "--"}
	if o.via != "" {
		command = slices.Insert(command, 0, o.via)
	}
	return append(command, o.suiteFlags...)
}
