package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/testenv"
)

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

// TestManualCommandsWork runs each line of the pages' sh blocks, in order. Go commands run in the
// clone, and the others in a directory that has only the examples, which keeps the clone clean.
func TestManualCommandsWork(t *testing.T) {
	t.Parallel()
	for _, page := range []string{"README.md", "docs/tutorial.md"} {
		t.Run(filepath.Base(page), func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join("..", page))
			must(t, err)
			blocks := shellBlock.FindAllSubmatch(text, -1)
			if len(blocks) == 0 {
				t.Fatal("the page has no commands")
			}
			u, goBin := newUser(t), t.TempDir()
			must(t, os.CopyFS(filepath.Join(u.dir, "examples"), os.DirFS("../examples")))
			u = u.with("GOBIN="+goBin, "PATH="+goBin+":"+filepath.Dir(u.program[0])+":"+os.Getenv("PATH"))
			if page == "docs/tutorial.md" {
				u = u.with("SMFARM_NVCC=" + testenv.Tool(t, "nvcc13"))
			}
			u.program = []string{"bash", "-e", "-o", "pipefail", "-c"}
			for _, block := range blocks {
				for line := range strings.Lines(string(block[1])) {
					follow(u, strings.TrimSpace(line))
				}
			}
		})
	}
}

func follow(u *user, line string) {
	switch {
	case strings.HasPrefix(line, "go test "), strings.HasPrefix(line, ".ci/run"): // that is this run
	case strings.HasPrefix(line, "docker compose "): // needs an engine; package deploy checks its file
	case strings.HasPrefix(line, "go "):
		inClone := *u
		inClone.dir = ".."
		inClone.run(line)
	default:
		u.run(line)
	}
}
