package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"go.temporal.io/sdk/client"
	"golang.org/x/sync/errgroup"

	"github.com/smfarm/smfarm/internal/farm"
	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/farm/localfarm"
	"github.com/smfarm/smfarm/internal/farm/runner"
	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/store"
)

// A session is a command's connection to a farm: the user's, or else the data directory's.
// Postgres is the truth, so most commands need no more of the farm than db.
type session struct {
	*app
	db  *store.Store
	url string // of db, with its password

	dir  string     // "" if there is no data directory, and the farm needs none
	farm *farm.Farm // if Temporal was needed
}

// needs says what a command wants of its farm beyond the database.
type needs struct {
	temporal       bool
	waitForServers bool // that are down, as a worker may well start before them
}

// withDatabase calls do with the database open, and starts the local one if it must.
func (a *app) withDatabase(ctx context.Context, do func(*session) error) error {
	return a.withFarm(ctx, needs{}, do)
}

// withFarm is withDatabase for a command with further needs.
func (a *app) withFarm(ctx context.Context, needs needs, do func(*session) error) (err error) {
	s, address := &session{app: a, url: a.databaseURL()}, a.temporalAddress()
	localTemporal := needs.temporal && address == ""
	if s.dir, err = a.dataDir(); err != nil && (s.url == "" || localTemporal) {
		return err
	}
	a.holdsFarm.Store(true)
	local := localfarm.New(s.dir, a.stderr)
	defer func() { err = errors.Join(err, local.Close()) }()

	var starting errgroup.Group
	var localOptions client.Options
	if localTemporal {
		starting.Go(func() (err error) {
			localOptions, err = local.Temporal(ctx)
			return err
		})
	}
	err = s.openDatabase(ctx, local, needs.waitForServers)
	if err == nil {
		defer s.db.Close()
	}
	switch err = cmp.Or(err, starting.Wait()); {
	case err != nil:
		return err
	case localTemporal:
		s.farm, err = farm.ConnectWith(s.db, localOptions)
	case needs.temporal:
		s.farm, err = farm.Connect(s.db, address)
	}
	if err != nil {
		return err
	}
	if s.farm != nil {
		defer s.farm.Close()
		if err := s.farm.Await(ctx); err != nil && (!needs.waitForServers || errors.Is(err, farm.ErrRefused)) {
			return err
		}
	}
	return do(s)
}

func (s *session) openDatabase(ctx context.Context, local *localfarm.Farm, waitForServers bool) (err error) {
	if s.url == "" {
		if s.url, err = local.DatabaseURL(ctx); err != nil {
			return err
		}
	}
	for first := true; ; first = false {
		if s.db, err = store.Open(ctx, s.url); !waitForServers || !store.IsOutage(err) {
			return err
		}
		if first {
			s.logf("%v; trying again until it works", err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second):
		}
	}
}

// newPool returns a pool for the given number of processors, or for all if that is 0.
func (s *session) newPool(processors int) *runner.Pool {
	options := runner.Options{Processors: processors, ChildArgs: []string{isolatedCommand}, BeforeEach: injectFault}
	if s.dir != "" {
		options.TraceDir = traceDir(s.dir)
	}
	return runner.New(options)
}

// find returns a campaign's revision by number, or the current one if that is 0.
func (s *session) find(ctx context.Context, name string, number int) (store.Revision, error) {
	revision, err := s.db.FindRevision(ctx, strings.ToValidUTF8(name, "?"), number)
	if !errors.Is(err, store.ErrNotFound) {
		return revision, err
	}
	campaigns, err := s.db.List(ctx, false)
	if err != nil {
		return revision, err
	}
	var names []string
	for _, c := range campaigns {
		if c.Name == name {
			return revision, input.Errorf("campaign %q has no revision %d; its latest is %d", name, number, c.Revision)
		}
		names = append(names, c.Name)
	}
	if nearest := input.Nearest(name, names); nearest != "" {
		return revision, input.Errorf("no campaign is named %q; did you mean %q?", name, nearest)
	}
	return revision, input.Errorf("no campaign is named %q; 'smfarm list' shows the %d that there are", name, len(names))
}

// open returns a revision of a campaign, ready to be read.
func (s *session) open(ctx context.Context, revision store.Revision) (*campaign.Campaign, error) {
	return campaign.Open(ctx, s.db, s.newPool(0), revision)
}

// onCampaign completes cmd as a command whose one argument names a campaign. It runs
// do with the current revision, or with the one that a --revision flag of cmd names.
func (a *app) onCampaign(cmd *cobra.Command, do func(context.Context, *session, store.Revision) error) *cobra.Command {
	cmd.Args = cobra.ExactArgs(1)
	cmd.ValidArgsFunction = a.completeCampaigns
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		number, _ := cmd.Flags().GetInt(revisionFlag) // 0 if there is no such flag
		return a.withDatabase(ctx, func(s *session) error {
			revision, err := s.find(ctx, args[0], number)
			if err != nil {
				return err
			}
			return do(ctx, s, revision)
		})
	}
	return cmd
}

const revisionFlag = "revision"

func addRevisionFlag(cmd *cobra.Command) {
	cmd.Flags().Int(revisionFlag, 0, "`number` of an earlier revision to read")
}

// completeCampaigns offers the names of campaigns if a farm is running. It starts none.
func (a *app) completeCampaigns(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	url := a.databaseURL()
	if dir, err := a.dataDir(); url == "" && err == nil {
		url, _ = localfarm.RunningDatabaseURL(dir)
	}
	if url == "" || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), time.Second)
	defer cancel()
	var names []string
	if db, err := store.Open(ctx, url); err == nil {
		defer db.Close()
		campaigns, _ := db.List(ctx, false) // completion has nowhere to report an error
		for _, c := range campaigns {
			if strings.HasPrefix(c.Name, prefix) {
				names = append(names, printable(c.Name))
			}
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// commandLine returns a command on a campaign as the user would type it.
func commandLine(command, name string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.,/"
	if strings.HasPrefix(name, "-") {
		command += " --"
	}
	if strings.Trim(name, plain) != "" {
		name = "'" + strings.ReplaceAll(printable(name), "'", `'\''`) + "'"
	}
	return fmt.Sprintf("`smfarm %s %s`", command, name)
}

// A positive is the value of a flag that counts something. It stays 0 unless it is set.
type positive int

func (p *positive) String() string { return strconv.Itoa(int(*p)) }
func (p *positive) Type() string   { return "int" }

func (p *positive) Set(text string) error {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 1 {
		return errors.New("want a whole number of at least 1")
	}
	*p = positive(n)
	return nil
}
