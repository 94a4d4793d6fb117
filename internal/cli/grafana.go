package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/dashboards"
	"github.com/smfarm/smfarm/internal/input"
)

// grafanaSignIn is the part of a command's help that says how to sign in. Secrets have no flags,
// which would show in the process list.
const grafanaSignIn = `Sign in to Grafana with a service account's token in GRAFANA_TOKEN, or with
GRAFANA_PASSWORD and GRAFANA_USER (default admin). The account needs the Admin role.`

// grafanaFlags say which Grafana is to show the farm.
type grafanaFlags struct {
	url, publicURL webAddress
	database       string
}

func (g *grafanaFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(&g.url, "grafana", "`URL` of the Grafana that is to show this farm")
	flags.Var(&g.publicURL, "grafana-link", "`URL` of that Grafana for links, if browsers reach it by another")
	flags.StringVar(&g.database, "grafana-database", "", "`host:port` of the database, if Grafana reaches it by another")
}

func (g *grafanaFlags) wanted() bool { return g.url.String() != "" }

// pushDashboards lets Grafana read the farm through a read-only role, and uploads the dashboards.
func (s *session) pushDashboards(ctx context.Context, g *grafanaFlags) error {
	reader, err := s.db.EnsureReader(ctx)
	if err != nil {
		return err
	}
	if reader.Address = cmp.Or(g.database, reader.Address); reader.Address == "" {
		return input.Errorf("Grafana can use a Unix socket only on port 5432; give the database's host:port in --grafana-database")
	}
	password, _ := g.url.user.Password()
	err = dashboards.Push(ctx, dashboards.Grafana{
		URL:      g.url.String(),
		Token:    strings.TrimSpace(os.Getenv("GRAFANA_TOKEN")),
		User:     cmp.Or(g.url.user.Username(), os.Getenv("GRAFANA_USER"), "admin"),
		Password: cmp.Or(password, os.Getenv("GRAFANA_PASSWORD")),
	}, reader)
	if dashboards.IsUnauthorized(err) {
		return fmt.Errorf("%w\n%s", err, grafanaSignIn)
	}
	if err != nil {
		return err
	}
	base := cmp.Or(g.publicURL.String(), g.url.String())
	s.notef("Dashboards: %s", dashboards.CampaignURL(base, ""))
	return s.db.SetGrafanaURL(ctx, base)
}

// noteGrafanaLink prints a campaign's link if the farm has a Grafana.
func (s *session) noteGrafanaLink(ctx context.Context, campaign string) {
	if base, err := s.db.GrafanaURL(ctx); err == nil && base != "" {
		s.notef("Grafana: %s", dashboards.CampaignURL(base, campaign))
	}
}

// A webAddress is a flag that holds an HTTP URL, and keeps any credentials in it out of sight.
type webAddress struct {
	address string
	user    *url.Userinfo
}

func (w *webAddress) String() string { return w.address }
func (*webAddress) Type() string     { return "URL" }

func (w *webAddress) Set(text string) error {
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	parsed, err := url.Parse(text)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return input.Errorf("write it as http://host:3000")
	}
	w.user, parsed.User, parsed.RawQuery, parsed.Fragment = parsed.User, nil, "", ""
	w.address = strings.TrimRight(parsed.String(), "/")
	return nil
}
