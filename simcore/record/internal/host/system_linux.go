package host

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
)

func endWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

// connect returns the two ends of a socket, and a sparse file in memory whose offsets are the
// device's addresses.
func connect() (ours, theirs, sharedMemory *os.File, err error) {
	fd, err := unix.MemfdCreate("smfarm", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, nil, nil, os.NewSyscallError("memfd_create", err)
	}
	sharedMemory = os.NewFile(uintptr(fd), "shared memory")
	var pair [2]int
	if err = sharedMemory.Truncate(ptx.EndMapped); err == nil {
		pair, err = unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	}
	if err != nil {
		return nil, nil, nil, errors.Join(err, sharedMemory.Close())
	}
	return os.NewFile(uintptr(pair[0]), "channel"), os.NewFile(uintptr(pair[1]), "channel"), sharedMemory, nil
}
