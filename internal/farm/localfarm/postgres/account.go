package postgres

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// An account is who runs the server: the user, or, as Postgres refuses root, an unprivileged one.
type account struct {
	unprivileged *syscall.Credential // nil unless the user is root
}

// accountFor prefers the account that already owns the cluster in dir.
func accountFor(dir string) (account, error) {
	if os.Geteuid() != 0 {
		return account{}, nil
	}
	var stat syscall.Stat_t
	if syscall.Stat(dir, &stat) == nil && stat.Uid != 0 {
		return account{&syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}}, nil
	}
	for _, name := range []string{"postgres", "nobody"} {
		found, err := user.Lookup(name)
		if err != nil {
			continue
		}
		uid, uidErr := strconv.ParseInt(found.Uid, 10, 64)
		gid, gidErr := strconv.ParseInt(found.Gid, 10, 64)
		return account{&syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}, errors.Join(uidErr, gidErr)
	}
	return account{}, errors.New("the server cannot run as root, and there is no user postgres or nobody to run it")
}

// command prepares a program to run in a session of its own, where Ctrl-C does not reach it
// before its users have finished, and without the user's settings for other servers.
func (a account) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "PG") || strings.HasPrefix(entry, "SMFARM_") || strings.HasPrefix(entry, "TEMPORAL_")
	})
	cmd.Env = append(cmd.Env, "LC_ALL=C")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: a.unprivileged}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// pathTo names dir for a command that inherits it as descriptor 4. The account may not cross the
// directories above it, root's home for one, and their modes are not ours to loosen. On Linux an
// open descriptor is a way in that does not cross them.
func (a account) pathTo(dir *os.File) string {
	if a.unprivileged != nil && runtime.GOOS == "linux" {
		return "/proc/self/fd/4"
	}
	return dir.Name()
}

// own hands a tree that root made, or restored from a backup, to the unprivileged account.
func (a account) own(root string) error {
	var stat syscall.Stat_t
	if a.unprivileged == nil || syscall.Stat(root, &stat) == nil && stat.Uid == a.unprivileged.Uid {
		return nil
	}
	uid, gid := int(a.unprivileged.Uid), int(a.unprivileged.Gid)
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		return os.Lchown(path, uid, gid)
	})
	if err != nil {
		return err
	}
	return os.Chown(root, uid, gid) // last, for it marks the job as done
}
