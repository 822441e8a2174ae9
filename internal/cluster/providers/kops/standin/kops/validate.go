package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
)

type problem struct {
	Type    string `json:"type"`
	Message string `json:"message"`
}

// validate fails as a starting cluster does. Reasons come back after others, and with new addresses and names.
func validate(in invocation) error {
	retries, err := strconv.Atoi(cmp.Or(os.Getenv("STANDIN_KOPS_RETRIES"), "27"))
	if err != nil {
		return fmt.Errorf("STANDIN_KOPS_RETRIES: %w", err)
	}
	try := in.earlier
	machine := problem{"Machine", fmt.Sprintf(`machine "i-%017x" has not yet joined cluster`, try)}
	if in.fault() != nil {
		return unhealthy(machine)
	}
	if try >= retries {
		fmt.Print(`{"nodes":[{"name":"i-0","role":"control-plane","status":"True"}]}`)
		return nil
	}

	address := fmt.Sprintf("192.0.2.%d", try+1)
	unreachable := func(cause string) error {
		return fmt.Errorf(`validation failed: unexpected error during validation: error listing nodes: Get "https://%s/api/v1/nodes": %s`, address, cause)
	}
	switch third := 3 * try / retries; {
	case third == 0:
		return unhealthy(problem{"dns", "Validation Failed\n\nThe API's DNS entry still has the placeholder address that kops creates: 203.0.113.123."})
	case third == 1 && try%2 == 0:
		return unreachable("dial tcp " + address + ":443: connect: connection refused")
	case third == 1:
		return unreachable("net/http: TLS handshake timeout")
	}
	return unhealthy(machine, problem{"Pod", fmt.Sprintf(`system-cluster-critical pod "coredns-%d" is pending`, try)})
}

func unhealthy(problems ...problem) error {
	if err := json.NewEncoder(os.Stdout).Encode(map[string][]problem{"failures": problems}); err != nil {
		return err
	}
	return errors.New(failures["validate"])
}
