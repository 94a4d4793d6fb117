// Package cli is the smfarm command line, with one file per command.
//
// Commands write data to standard output, and progress and warnings to standard
// error. They return errors instead of printing them; Main does that, and picks
// the exit status.
package cli

import (
	"io"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/progress"

	"github.com/smfarm/smfarm/internal/output"
)

// app holds what every command shares: the streams and the global flags.
type app struct {
	stdout, stderr io.Writer
	line           *progress.Line // nil unless stderr is a terminal
	holdsFarm      atomic.Bool
	files          output.Files

	dataDirFlag, temporalFlag, databaseFlag string
}

func newRootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "smfarm",
		Short: "Find the GPU streaming multiprocessor that suits your kernels",
		Long: `smfarm executes a GPU kernel once, replays it through thousands of streaming
multiprocessor (SM) designs cycle by cycle, and shows which designs are worth
their area and energy, and why.

Exit status: 0 done, 1 failed, 2 bad input.`,
		Example: `  smfarm sim saxpy --preset a100 --set warp_slots=16,32,64
  smfarm init sweep.yaml && smfarm run sweep.yaml`,
		Version:       programVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	a.addGlobalFlags(root)

	addGroup(root, "Kernels:", newRecordCommand(a), newInspectCommand(a), newCheckCommand(a), newWorkloadsCommand(a))

	addGroup(root, "Chips:", newPresetsCommand(a), newDescribeCommand(a), newOccupancyCommand(a))

	addGroup(root, "Simulate at once, with no farm:",
		newSimCommand(a),
		newExplainCommand(a),
		newCompareCommand(a),
		newCorrelateCommand(a),
		newBenchCommand(a),
	)

	addGroup(root, "Campaigns:",
		newInitCommand(a),
		newRunCommand(a),
		newSubmitCommand(a),
		newWatchCommand(a),
		newStatusCommand(a),
		newListCommand(a),
		newPauseCommand(a),
		newResumeCommand(a),
		newCancelCommand(a),
		newRetryCommand(a),
		newDeleteCommand(a),
	)

	addGroup(root, "Results:",
		newResultsCommand(a),
		newDesignsCommand(a),
		newReportCommand(a),
		newRescoreCommand(a),
		newVerifyCommand(a),
		newDashboardsCommand(a),
	)

	addGroup(root, "The farm:", newUpCommand(a), newWorkerCommand(a))

	root.SetVersionTemplate(versionText())
	root.AddCommand(newVersionCommand(a), newCoefficientsCommand(a), newIsolatedCommand(a))
	root.InitDefaultCompletionCmd()
	return root
}

// addGroup adds commands to root under one heading of its help.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}
