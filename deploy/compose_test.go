// Package deploy_test checks the container files as far as that can be done without an engine.
package deploy_test

import (
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/farm/localfarm/postgres"
	"github.com/smfarm/smfarm/internal/testenv"
)

var pinned = regexp.MustCompile(`:\d+\.\d+`)

type service struct {
	Image, Restart string
	Ports          []struct {
		HostIP string `json:"host_ip"`
	}
	Environment map[string]string
	Volumes     []struct{ Type, Source string }
	Healthcheck struct{ Test []string }
}

// clone returns a copy of the container files, with no settings of the user's.
func clone(t *testing.T) string {
	dir := t.TempDir()
	text, err := os.ReadFile("../docker-compose.yml")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "docker-compose.yml"), text, 0o600))
	must(t, os.CopyFS(filepath.Join(dir, "deploy"), os.DirFS(".")))
	return dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func composeConfig(t *testing.T, dir string) ([]byte, error) {
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "docker-compose"), "config", "--format", "json")
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir}
	return cmd.CombinedOutput() // so that a warning spoils the JSON
}

// services follows the manual in dir, and returns the compose file as Compose itself reads it.
func services(t *testing.T, dir string) map[string]service {
	must(t, exec.CommandContext(t.Context(), filepath.Join(dir, "deploy", "passwords.sh")).Run())
	output, err := composeConfig(t, dir)
	if err != nil {
		t.Fatalf("docker-compose config: %v\n%s", err, output)
	}
	var project struct{ Services map[string]service }
	if err := json.Unmarshal(output, &project); err != nil {
		t.Fatalf("%v in:\n%s", err, output)
	}
	return project.Services
}

func TestComposeIsSafeByDefault(t *testing.T) {
	all := services(t, clone(t))
	for name, s := range all {
		if s.Image != "" && !pinned.MatchString(s.Image) {
			t.Errorf("%s: image %s is not pinned", name, s.Image)
		}
		runsOnce := s.Restart == "on-failure" || s.Restart == "no"
		if !runsOnce && (s.Restart != "unless-stopped" || len(s.Healthcheck.Test) == 0) {
			t.Errorf("%s needs a restart policy and a health check", name)
		}
		for _, port := range s.Ports {
			if port.HostIP != "127.0.0.1" {
				t.Errorf("%s publishes a port on %q", name, port.HostIP)
			}
		}
		// Compose accepts a mount whose source is missing.
		for _, volume := range s.Volumes {
			if _, err := os.Stat(volume.Source); volume.Type == "bind" && err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
	for _, name := range []string{"postgres", "grafana"} {
		if volumes := all[name].Volumes; len(volumes) == 0 || volumes[0].Type != "volume" {
			t.Errorf("%s keeps its data in no volume", name)
		}
	}
	if worker, ok := all["worker"]; !ok || len(worker.Ports) > 0 {
		t.Error("there must be a worker, and with no published port, so that it can be scaled")
	}
}

func TestComposeHasNoFixedPassword(t *testing.T) {
	passwords := func(dir string) [2]string {
		all := services(t, dir)
		return [2]string{all["postgres"].Environment["POSTGRES_PASSWORD"], all["grafana"].Environment["GF_SECURITY_ADMIN_PASSWORD"]}
	}
	dir := clone(t)
	if output, err := composeConfig(t, dir); err == nil || !strings.Contains(string(output), "passwords.sh") {
		t.Errorf("with no passwords: %v\n%.200s", err, output)
	}
	first, again := passwords(dir), passwords(dir)
	if len(first[0]) != 32 || first[0] == first[1] || again != first {
		t.Errorf("the passwords are %q, and then %q", first, again)
	}

	settings := filepath.Join(clone(t), ".env")
	must(t, os.WriteFile(settings, []byte("POSTGRES_PASSWORD=mine\r\nGRAFANA_PORT=3001"), 0o644))
	other := passwords(filepath.Dir(settings))
	info, err := os.Stat(settings)
	must(t, err)
	if other[0] != "mine" || other[1] == first[1] || info.Mode().Perm() != 0o600 {
		t.Errorf("with a user's own .env the passwords are %q, and its mode is %v", other, info.Mode())
	}
}

func TestAnOldVolumeGetsTheNewPassword(t *testing.T) {
	const password = `new 'pass\word`
	psql := testenv.Tool(t, "psql")
	server, err := postgres.Join(t.Context(), t.TempDir(), t.Output())
	must(t, err)
	defer func() { must(t, server.Close()) }()

	cmd := exec.CommandContext(t.Context(), psql, "--no-psqlrc", "--file=postgres-password.sql", server.URL())
	cmd.Env, cmd.Stderr = append(os.Environ(), "POSTGRES_PASSWORD="+password), t.Output()
	must(t, cmd.Run())

	address, err := url.Parse(server.URL())
	must(t, err)
	opens := func() bool {
		return exec.CommandContext(t.Context(), psql, "--no-psqlrc", "--command=", address.String()).Run() == nil
	}
	if opens() {
		t.Error("the old password still works")
	}
	if address.User = url.UserPassword("smfarm", password); !opens() {
		t.Error("the new password does not work")
	}
}

func TestDockerfileBuildsWithTheModulesGo(t *testing.T) {
	find := func(path, pattern string) string {
		text, err := os.ReadFile(path)
		match := regexp.MustCompile(pattern).FindSubmatch(text)
		if match == nil {
			t.Fatalf("no %s in %s (%v)", pattern, path, err)
		}
		return string(match[1])
	}
	if image, module := find("../Dockerfile", `FROM golang:([\d.]+)`), find("../go.mod", `\ngo (\S+)`); image != module {
		t.Errorf("the image has Go %s, go.mod asks for %s", image, module)
	}
}
