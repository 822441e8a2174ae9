package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// addCompletions goes by the names of flags, so that each means the same in every command.
func addCompletions(cmd *cobra.Command) {
	yamlFiles := cobra.FixedCompletions([]string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt)
	oneOf := func(words ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
	}
	for flag, complete := range map[string]cobra.CompletionFunc{
		"profile": yamlFiles, "cluster-config": yamlFiles, "setup": yamlFiles, "artifacts": completeFolders,
		"only":         completeChecks(),
		"architecture": oneOf(nodeArchitectures...),
		"provider":     oneOf(profile.Local, profile.Kind, profile.Kops, profile.Existing),
	} {
		_ = cmd.RegisterFlagCompletionFunc(flag, complete) // No command has them all.
	}
	if takesNoArgument := cmd.ValidateArgs([]string{"word"}) != nil; takesNoArgument && cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
}

var completeFolders = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)

// completeChecks completes the last name of a list with commas.
func completeChecks() cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
		before := typed[:strings.LastIndexByte(typed, ',')+1]
		for _, name := range session.Selectable(allChecks()) {
			isListed := slices.ContainsFunc(strings.Split(before, ","), func(listed string) bool { return profile.Selects(listed, name) })
			if isListed || !strings.HasPrefix(before+name, typed) {
				continue
			}
			// cobra's script for bash drops an offer that has both a comma and a description.
			if i := slices.Index(judge.BuiltInChecks(), name); i >= 0 && before == "" {
				name = cobra.CompletionWithDesc(name, allChecks()[i].Says)
			}
			offers = append(offers, before+name)
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
}
