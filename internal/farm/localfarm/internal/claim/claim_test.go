package claim

import (
	"context"
	"net"
	"os/exec"
	"sync"
	"testing"
)

// Postgres's programs start while Temporal's port is being chosen.
func TestProbingLeavesAPortFreeWhileProgramsStart(t *testing.T) {
	port, err := FreePort()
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
