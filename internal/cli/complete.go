package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/explore/grid"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/workload"
)

func completeFlag(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(flag, complete); err != nil {
		panic(err) // the flag's name is misspelt
	}
}

// completePresets offers the built-in presets; the shell falls back on files.
func completePresets(_ *cobra.Command, _ []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return withPrefix(preset.Names(), prefix), cobra.ShellCompDirectiveDefault
}

// completeWorkloads offers the built-in workloads; the shell falls back on files.
func completeWorkloads(_ *cobra.Command, _ []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return withPrefix(workload.Builtins(), prefix), cobra.ShellCompDirectiveDefault
}

// completeSettings offers "name=", and then the values of a parameter that has few.
func completeSettings(_ *cobra.Command, _ []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var offers []cobra.Completion
	name, _, hasValue := strings.Cut(prefix, "=")
	if !hasValue {
		for _, name := range withPrefix(grid.SettingNames(), prefix) {
			p, _ := simcore.LookupParameter(name) // a software axis has no description
			offers = append(offers, cobra.CompletionWithDesc(name+"=", p.Doc))
		}
		return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
	p, _ := simcore.LookupParameter(name)
	if p.Kind == simcore.Boolean {
		p.Choices = []string{"true", "false"}
	}
	typed := prefix[:strings.LastIndexAny(prefix, "=,")+1]
	for _, choice := range p.Choices {
		offers = append(offers, typed+choice)
	}
	return withPrefix(offers, prefix), cobra.ShellCompDirectiveNoFileComp
}

func withPrefix(names []string, prefix string) []string {
	var matching []string
	for _, name := range names {
		if strings.HasPrefix(name, prefix) {
			matching = append(matching, name)
		}
	}
	return matching
}
