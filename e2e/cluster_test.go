package e2e

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/smfarm/smfarm/internal/testenv"
)

// The cluster's addresses exist only inside the network namespaces that the test makes.
const (
	subnet          = "192.0.2."
	serverAddress   = subnet + "1"
	clusterPassword = "not-for-logs"
)

// A cluster is a stand-alone Temporal server and Postgres on one host, and three workers on three
// others. The hosts are network namespaces, and the workers share no files.
type cluster struct {
	*user              // on the servers' host
	ip                 string
	hub                string
	disk               disk   // Postgres's
	socketURL          string // reaches Postgres from outside the namespaces
	temporalDir        string
	postgres, temporal *process
	workers            []*process
}

func startCluster(t *testing.T) *cluster {
	testenv.Root(t)
	c := &cluster{user: newUser(t), ip: testenv.Tool(t, "ip"), disk: mountDisk(t), temporalDir: t.TempDir()}
	c.env = []string{
		"TEMPORAL_ADDRESS=" + serverAddress + ":7233",
		"SMFARM_DATABASE_URL=postgres://postgres:" + clusterPassword + "@" + serverAddress + "/postgres",
	}
	program := c.program

	c.hub = c.addHost("servers")
	c.configure(c.hub, "link add switch type bridge", "address add "+serverAddress+"/24 dev switch", "link set switch up")
	c.program = c.on(c.hub, program...)
	c.startPostgres()
	temporal := c.on(c.hub, testenv.Tool(t, "temporal"), "server", "start-dev", "--headless", "--ip", "0.0.0.0", // of its namespace
		"--log-level", "error", "--db-filename", filepath.Join(c.temporalDir, "temporal.db"),
		"--sqlite-pragma", "journal_mode=wal", "--sqlite-pragma", "synchronous=normal")
	c.temporal = startProcess(t, func() *exec.Cmd {
		cmd := exec.Command(temporal[0], temporal[1:]...)
		cmd.Env = append(cleanEnv(), "TEMPORAL_VERSION_CHECK_DISABLED=1")
		return cmd
	})
	c.temporal.await(":7233")

	for i := range 3 {
		host := c.addHost(fmt.Sprint("worker", i))
		c.configure(c.hub, fmt.Sprintf("link add port%d type veth peer name eth0 netns %s", i, host), fmt.Sprintf("link set port%d master switch up", i))
		c.configure(host, fmt.Sprintf("address add %s%d/24 dev eth0", subnet, 2+i), "link set eth0 up")
		worker := newUser(t).with(c.env...)
		worker.program = c.on(host, program...)
		c.workers = append(c.workers, worker.start("worker", "--jobs", "1"))
	}
	for _, worker := range c.workers {
		worker.await("is ready")
	}
	return c
}

func (c *cluster) addHost(role string) string {
	name := fmt.Sprintf("smfarm-%d-%s", os.Getpid(), role)
	execute(c, c.ip, "netns", "add", name)
	c.Cleanup(func() { execute(c, c.ip, "netns", "delete", name) })
	c.configure(name, "link set lo up")
	return name
}

func (c *cluster) configure(host string, commands ...string) {
	for _, command := range commands {
		execute(c, append([]string{c.ip, "-netns", host}, strings.Fields(command)...)...)
	}
}

func (c *cluster) on(host string, command ...string) []string {
	return append([]string{c.ip, "netns", "exec", host}, command...)
}

// connect plugs a worker's cable into the switch, or pulls it out. Its own link stays up, so its
// packets vanish without an error, as in a real partition.
func (c *cluster) connect(worker int, connected bool) {
	master := "nomaster"
	if connected {
		master = "master switch"
	}
	c.configure(c.hub, fmt.Sprintf("link set port%d %s", worker, master))
}

func (c *cluster) startPostgres() {
	bin := strings.TrimSpace(execute(c, testenv.Tool(c, "pg_config"), "--bindir"))
	asNobody := func(program string, args ...string) []string {
		return slices.Concat([]string{testenv.Tool(c, "setpriv"), "--reuid=65534", "--regid=65534", "--clear-groups",
			"env", "--chdir=/", "LC_ALL=C", filepath.Join(bin, program)}, args)
	}
	data, password := filepath.Join(c.disk.path, "postgres"), filepath.Join(c.disk.path, "password")
	must(c, os.WriteFile(password, []byte(clusterPassword), 0o644))
	execute(c, asNobody("initdb", "--no-sync", "--pgdata", data, "--username=postgres", "--auth-local=trust", "--encoding=UTF8", "--pwfile", password)...)
	must(c, os.WriteFile(filepath.Join(data, "pg_hba.conf"), []byte("local all all trust\nhost all all samenet scram-sha-256\n"), 0o600))

	server := c.on(c.hub, asNobody("postgres", "-D", data, "-k", c.disk.path, "-h", serverAddress, "-c", "max_wal_size=64MB", "-c", "min_wal_size=32MB")...)
	c.postgres = startProcess(c, func() *exec.Cmd { return exec.Command(server[0], server[1:]...) })
	c.Cleanup(func() {
		c.postgres.signal(syscall.SIGQUIT) // unlike SIGKILL, this frees its shared memory
		c.postgres.wait()
	})
	c.socketURL = "postgres://postgres@/postgres?host=" + c.disk.path
	c.revivePostgres()
}

// revivePostgres returns when the server answers. It may take several starts, since the server
// refuses to run while a child of the last one lingers.
func (c *cluster) revivePostgres() {
	eventually(c, "Postgres answers", func() bool {
		if !c.postgres.running() {
			c.postgres.start()
		}
		conn, err := pgx.Connect(context.Background(), c.socketURL)
		return err == nil && conn.Close(context.Background()) == nil
	})
}

// A disk is a small file system of the test's own, which it can fill.
type disk struct {
	t    testing.TB
	path string
}

func mountDisk(t testing.TB) disk {
	path, err := os.MkdirTemp("", "smfarm-disk") // Postgres's user cannot enter t.TempDir
	must(t, err)
	t.Cleanup(func() { os.Remove(path) })
	if output, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=512m,mode=1777", "tmpfs", path).CombinedOutput(); err != nil {
		testenv.Missing(t, "needs the right to mount a file system: %s", output)
	}
	t.Cleanup(func() { execute(t, "umount", "--lazy", path) })
	return disk{t, path}
}

// fill takes all free space, and returns a function that gives it back.
func (d disk) fill() (free func()) {
	ballast, err := os.Create(filepath.Join(d.path, "ballast"))
	must(d.t, err)
	defer ballast.Close()
	zeros, err := os.Open("/dev/zero")
	must(d.t, err)
	defer zeros.Close()
	if _, err := io.CopyN(ballast, zeros, 1<<30); err == nil {
		d.t.Fatal("the disk does not fill up")
	}
	return func() { must(d.t, os.Remove(ballast.Name())) }
}

func execute(t testing.TB, command ...string) string {
	t.Helper()
	output, err := exec.Command(command[0], command[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", command, err, output)
	}
	return string(output)
}
