package launcher

import (
	"bytes"
	"context"
	"debug/buildinfo"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/record/podrecorder"
	"github.com/handsoff-e2e/handsoff/internal/run/relay"
)

// proxyVariables are those that kube-rs follows whatever NO_PROXY says. Before 0.96 it reads all four.
var proxyVariables = []string{"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"}

// avoidProxies changes the command's variables so that it reaches the recorder directly, and all else as before.
// Each proxy is replaced by a relay to it, for the clients that ignore NO_PROXY. The relays last until ctx ends.
func avoidProxies(ctx context.Context, cmd *exec.Cmd, recorder netip.AddrPort) error {
	values := map[string]string{}
	for _, variable := range cmd.Env {
		name, value, _ := strings.Cut(variable, "=")
		values[name] = value
	}
	direct := noProxy(recorder.Addr().String(), values["NO_PROXY"], values["no_proxy"])
	cmd.Env = append(cmd.Env, "NO_PROXY="+direct, "no_proxy="+direct)

	given := slices.DeleteFunc(slices.Clone(proxyVariables), func(name string) bool { return values[name] == "" })
	if len(given) > 0 && refusesProxies(cmd.Path) {
		cmd.Env = slices.DeleteFunc(cmd.Env, func(variable string) bool {
			name, _, _ := strings.Cut(variable, "=")
			return slices.Contains(given, name)
		})
		// Rust's HTTP clients read this one too, and kube-rs does not.
		cmd.Env = append(cmd.Env, "ALL_PROXY="+values[given[0]])
		return nil
	}
	for _, name := range given {
		if proxy := relay.Parse(values[name]); proxy != nil {
			replacement, err := relay.Start(ctx, proxy, recorder)
			if err != nil {
				return fmt.Errorf("keeping its way to the recorder clear of the proxy: %w", err)
			}
			cmd.Env = append(cmd.Env, name+"="+replacement.String())
		}
	}
	return nil
}

func noProxy(recorder string, lists ...string) string {
	// Most clients know the star only where it stands alone.
	if slices.Contains(lists, "*") {
		return "*"
	}
	lists = slices.DeleteFunc(slices.Compact(lists), func(list string) bool { return list == "" })
	return strings.Join(slices.Concat([]string{recorder}, podrecorder.Names, lists), ",")
}

// refusesProxies recognizes kube-rs without its http-proxy feature, which does not start while a proxy is set.
// Only then does a program hold the feature's name, for the error message.
func refusesProxies(program string) bool {
	if _, err := buildinfo.ReadFile(program); err == nil {
		// A Go program may hold this very function.
		return false
	}
	content, _ := os.ReadFile(program) // One that cannot be read is treated like any other.
	return bytes.Contains(content, []byte("kube/http-proxy"))
}
