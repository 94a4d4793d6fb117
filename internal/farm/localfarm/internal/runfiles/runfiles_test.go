package runfiles

import (
	"context"
	"net"
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"
)

// Postgres's programs start while Temporal's port is being chosen.
func TestProbingLeavesAPortFreeWhileProgramsStart(t *testing.T) {
	port, err := freePort()
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	var starter sync.WaitGroup
	starter.Go(func() {
		defer stop()
		for range 100 {
			if err := exec.Command("true").Run(); err != nil {
				t.Error(err)
			}
		}
	})
	for ctx.Err() == nil {
		if !IsFree(port) {
			t.Error("an earlier probe still holds the port")
			break
		}
	}
	starter.Wait()

	listener, err := net.Listen("tcp", Address(port))
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if IsFree(port) {
		t.Error("a port with a listener counts as free")
	}
}

func TestASecretIsMadeOnceAndStaysPrivate(t *testing.T) {
	files := Of(t.TempDir(), "server")
	secrets := make([]string, 8)
	var group sync.WaitGroup
	for i := range secrets {
		group.Go(func() {
			secret, err := files.Secret("token", func() ([]byte, error) { return []byte{'a' + byte(i)}, nil })
			if err != nil {
				t.Error(err)
			}
			secrets[i] = string(secret)
		})
	}
	group.Wait()
	if distinct := slices.Compact(secrets); len(distinct) != 1 {
		t.Errorf("the callers got %q", distinct)
	}

	if err := os.Chmod(files.File("token"), 0o640); err != nil {
		t.Fatal(err)
	}
	if _, err := files.Secret("token", nil); err == nil {
		t.Error("a secret that others can read is used")
	}
}
