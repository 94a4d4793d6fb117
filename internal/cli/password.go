package cli

import (
	"os"
	"slices"
	"strings"
	"syscall"
)

// HidePassword replaces the process with one that has its --database URL in the
// environment, because any user can read a command line. Without that flag, or if
// the system refuses, it returns.
func HidePassword() {
	args, url := withoutDatabaseFlag(os.Args)
	program, err := os.Executable()
	if url == "" || err != nil || os.Setenv("SMFARM_DATABASE_URL", url) != nil {
		return
	}
	_ = syscall.Exec(program, args, os.Environ()) // the flag still works
}

// withoutDatabaseFlag takes every --database flag out of args, and returns the last one's value.
func withoutDatabaseFlag(args []string) (rest []string, url string) {
	for i := 0; i < len(args); i++ {
		value, joined := strings.CutPrefix(args[i], "--database=")
		switch {
		case args[i] == "--":
			return slices.Concat(rest, args[i:]), url
		case joined:
			url = value
		case args[i] == "--database" && i+1 < len(args):
			i++
			url = args[i]
		default:
			rest = append(rest, args[i])
		}
	}
	return rest, url
}
