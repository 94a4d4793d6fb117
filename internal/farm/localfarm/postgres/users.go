package postgres

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// addUser makes this process a user: a writer of the pipe, which never writes.
func addUser(pipe string) (*os.File, error) {
	if err := syscall.Mkfifo(pipe, 0o600); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, &fs.PathError{Op: "mkfifo", Path: pipe, Err: err}
	}
	return openPipe(pipe, syscall.O_RDWR)
}

// hasUsers reports whether any process holds the pipe open for writing.
func hasUsers(pipe string) (bool, error) {
	fd, err := syscall.Open(pipe, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, &fs.PathError{Op: "open", Path: pipe, Err: err}
	}
	defer syscall.Close(fd)
	_, err = syscall.Read(fd, make([]byte, 1))
	if errors.Is(err, syscall.EAGAIN) {
		return true, nil
	}
	return false, err
}

// openPipe avoids os.OpenFile, which would make the pipe non-blocking for the shell too.
func openPipe(pipe string, mode int) (*os.File, error) {
	fd, err := syscall.Open(pipe, mode|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: pipe, Err: err}
	}
	return os.NewFile(uintptr(fd), pipe), nil
}
