//go:build !linux

package host

import (
	"errors"
	"os"
	"syscall"
)

func endWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{} }

func connect() (ours, theirs, sharedMemory *os.File, err error) {
	return nil, nil, nil, errors.ErrUnsupported
}
