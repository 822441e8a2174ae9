package session

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// TestMain plays a runner that starts one check, echoes the objects of its first call, and waits for an interrupt.
func TestMain(m *testing.M) {
	TakeOver(func(ctx context.Context, config Config) (int, error) {
		suite, err := config.StartCheck(config.Checks[0].ID)
		if err != nil {
			return ExitError, err
		}
		var call Call
		err = errors.Join(suite.Decode(&call), suite.Encode(Reply{Objects: call.Objects}), suite.Close())
		<-ctx.Done()
		return ExitInconclusive, errors.Join(context.Cause(ctx), err)
	})
	os.Exit(m.Run())
}

func TestTheRunnerStartsAChecksCodeInItsOwnerAndLeavesNothing(t *testing.T) {
	g, tmp := NewWithT(t), t.TempDir()
	t.Setenv("TMPDIR", tmp)
	var stderr strings.Builder
	runner, err := Open(Config{Checks: []Check{{ID: "mine/a"}}}, nil, io.Discard, &stderr)
	g.Expect(err).To(Succeed())

	conn, id, err := runner.NextCheck()
	g.Expect(id, err).To(Equal("mine/a"))
	defer conn.Close()
	var reply Reply
	g.Expect(conn.Encode(Call{Verb: CreateControl, Objects: []int{0, 2}})).To(Succeed())
	g.Expect(conn.Decode(&reply)).To(Succeed())
	g.Expect(reply.Objects).To(Equal([]int{0, 2}))
	g.Expect(conn.Decode(&reply)).To(MatchError(io.EOF), "the scenario is over")

	runner.Interrupt()
	_, _, err = runner.NextCheck()
	g.Expect(err).To(HaveOccurred())
	g.Expect(runner.Wait()).To(Equal(ExitInconclusive))
	g.Expect(stderr.String()).To(Equal("handsoff: the run was interrupted\n"))
	g.Expect(os.ReadDir(tmp)).To(BeEmpty())
}

func TestSelect(t *testing.T) {
	for _, c := range []struct {
		only string
		deep Deep
		want string
	}{
		{"", Deep{}, "scope/created size/growth"},
		{"size, deep/kill", Deep{}, "size/growth deep/kill"},
		{"size", Deep{Deep: true}, "size/growth deep/fields deep/kill"},
		{"deep", Deep{Fault: "edit/kill/2"}, "deep/kill"},
	} {
		g := NewWithT(t)
		config := Config{Deep: c.deep, Checks: []Check{{ID: "scope/created"}, {ID: "size/growth"}, {ID: "deep/fields"}, {ID: "deep/kill"}}}
		g.Expect(config.Select(c.only)).To(Succeed())
		var selected []string
		for _, check := range config.Checks {
			if check.Selected {
				selected = append(selected, check.ID)
			}
		}
		g.Expect(selected).To(Equal(strings.Fields(c.want)), c.only)
	}
}
