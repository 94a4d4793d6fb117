package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/cost"
)

func newVersionCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the versions of the program and of its models",
		Long: `Print the versions of the program and of its models. Programs with the same model
version give the same cycles, and with the same cost hash the same area and energy.`,
		Example: "  smfarm version --json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if !asJSON {
				a.printf("%s", versionText())
				return nil
			}
			return a.printJSON(struct {
				Version string `json:"version"`
				Model   string `json:"model_version"`
				Cost    string `json:"cost_hash"`
			}{programVersion(), simcore.ModelVersion, cost.Default().Hash()})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func versionText() string {
	return "smfarm " + programVersion() + " (" + runtime.Version() + ", " + runtime.GOOS + "/" + runtime.GOARCH + ")\n" +
		"model version " + simcore.ModelVersion + "\n" +
		"cost hash " + cost.Default().Hash() + "\n"
}

// programVersion is the module version that the Go toolchain stamped on the build.
func programVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
