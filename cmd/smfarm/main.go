// Smfarm explores the design space of GPU streaming multiprocessors.
// Run "smfarm help" for its commands.
package main

import (
	"os"

	"github.com/smfarm/smfarm/internal/cli"
)

func main() {
	limitGarbage()
	cli.HidePassword()
	os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr))
}
