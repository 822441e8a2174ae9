package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// failures has what each step says when it is told to fail.
var failures = map[string]string{
	"get":      "error reading state store: AccessDenied: not authorized to list the bucket",
	"create":   "error querying for valid availability zones: UnauthorizedOperation",
	"update":   "error running tasks: deadline exceeded executing task VPC. Example error: VpcLimitExceeded",
	"export":   "error getting ingress status: Throttling: Rate exceeded",
	"validate": "validation failed: cluster not yet healthy",
	"dump":     "error listing instances: RequestLimitExceeded",
	"delete":   "not making progress deleting resources; giving up",
}

// fault fails or hangs if the environment says so. Each step calls it where the real one would be half done.
func (in invocation) fault() error {
	if os.Getenv("STANDIN_KOPS_HANG") == in.step {
		if err := in.appendCall("hanging"); err != nil {
			return err
		}
		time.Sleep(time.Hour)
	}
	for item := range strings.SplitSeq(os.Getenv("STANDIN_KOPS_FAIL"), ",") {
		step, count, limited := strings.Cut(item, ":")
		times, err := strconv.Atoi(count)
		if item != "" && (failures[step] == "" || limited && err != nil) {
			return fmt.Errorf("STANDIN_KOPS_FAIL: %q is not a step, or STEP:N", item)
		}
		if step == in.step && (!limited || in.earlier < times) {
			fmt.Fprintln(os.Stderr, "W0101 00:00:00.000000       1 executor.go:141] a log line that is not the cause")
			return errors.New(failures[step])
		}
	}
	return nil
}

func (in *invocation) record(args []string) error {
	calls, _ := os.ReadFile(filepath.Join(in.store, "calls.log")) // There is none at first.
	for line := range strings.Lines(string(calls)) {
		if strings.HasPrefix(line, in.step+" ") && strings.Contains(line, in.name) {
			in.earlier++
		}
	}
	return in.appendCall(in.step + " " + strings.Join(args[2:], " "))
}

func (in invocation) appendCall(line string) error {
	if err := os.MkdirAll(in.store, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(in.store, "calls.log"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, line)
	return errors.Join(err, file.Close())
}
