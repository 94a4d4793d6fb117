// Package deploy_test checks the container files as far as that can be done without an engine.
package deploy_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/testenv"
)

var pinned = regexp.MustCompile(`:\d+\.\d+`)

type service struct {
	Image, Restart string
	Ports          []struct {
		HostIP string `json:"host_ip"`
	}
	Volumes     []struct{ Type, Source string }
	Healthcheck struct{ Test []string }
}

// services returns the compose file as Compose itself reads it, with no settings of the user's.
func services(t *testing.T) map[string]service {
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "docker-compose"),
		"--file", "../docker-compose.yml", "--env-file", os.DevNull, "config", "--format", "json")
	var problems strings.Builder
	cmd.Stderr = &problems
	output, err := cmd.Output()
	if err != nil || problems.Len() > 0 {
		t.Fatalf("docker-compose config: %v\n%s", err, &problems)
	}
	var project struct{ Services map[string]service }
	if err := json.Unmarshal(output, &project); err != nil {
		t.Fatal(err)
	}
	return project.Services
}

func TestComposeIsSafeByDefault(t *testing.T) {
	all := services(t)
	for name, s := range all {
		if s.Image != "" && !pinned.MatchString(s.Image) {
			t.Errorf("%s: image %s is not pinned", name, s.Image)
		}
		runsOnce := strings.HasPrefix(s.Restart, "on-failure")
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
