// Report runs every validation suite and rewrites the table and plots of docs/validation.md.
// It exits with status 1 if an error exceeds its bound. Run it from the repository's root:
//
//	SMFARM_SHARED=DIR SMFARM_NVCC=NVCC go run ./internal/validation/report
//
// With names of suites as arguments it prints their rows instead, and writes nothing.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/smfarm/smfarm/internal/validation"
)

type outcome struct {
	validation.Suite
	points validation.Points
}

func main() {
	every := flag.Int("every", 0, "run one in so many rows of each suite, in place of its own choice")
	flag.Parse()
	if err := run(context.Background(), flag.Args(), *every); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, names []string, every int) (err error) {
	dir, err := os.MkdirTemp("", "smfarm-validation")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	runner, err := validation.NewRunner(dir, os.Getenv("SMFARM_SHARED"))
	if err != nil {
		return err
	}
	if len(names) > 0 {
		return printRows(ctx, runner, names, every)
	}
	if os.Getenv("SMFARM_SHARED") == "" {
		return errors.New("set SMFARM_SHARED to the folder that holds silicon/ and corpus/")
	}
	var outcomes []outcome
	var failures []error
	for _, suite := range validation.Suites() {
		points, err := measure(ctx, runner, suite, every)
		if err != nil {
			return err
		}
		outcomes, failures = append(outcomes, outcome{suite, points}), append(failures, suite.Check(points))
	}
	return errors.Join(append(failures, writePage(outcomes))...)
}

func measure(ctx context.Context, runner *validation.Runner, suite validation.Suite, every int) (validation.Points, error) {
	start := time.Now()
	points, err := runner.Run(ctx, suite, cmp.Or(every, suite.ReportEvery))
	if err == nil {
		fmt.Fprintf(os.Stderr, "%s: mean error %.1f%% over %d rows, in %.1f s\n",
			suite.Name, 100*points.MeanError(), len(points), time.Since(start).Seconds())
	}
	return points, err
}

func printRows(ctx context.Context, runner *validation.Runner, names []string, every int) error {
	suites := validation.Suites()
	for _, name := range names {
		i := slices.IndexFunc(suites, func(s validation.Suite) bool { return s.Name == name })
		if i < 0 {
			return fmt.Errorf("there is no suite %q; docs/validation.md lists them", name)
		}
		points, err := measure(ctx, runner, suites[i], every)
		if err != nil {
			return err
		}
		for _, p := range points {
			fmt.Printf("%s\t%s\t%.4g\t%.4g\t%+.1f%%\n", p.Group, p.Label, p.Measured, p.Simulated, 100*p.Deviation())
		}
	}
	return nil
}
