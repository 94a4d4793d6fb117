package runfiles

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Secret returns the contents of a file that only its owner can read, and has generate make them
// if the file is missing. Processes that ask at once all get the same contents.
func (s Server) Secret(extension string, generate func() ([]byte, error)) ([]byte, error) {
	path := s.File(extension)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = createOnce(path, generate)
	} else if err == nil && info.Mode().Perm()&0o077 != 0 {
		err = fmt.Errorf("other users can read %s; delete it while no command runs, and a new one is made", path)
	}
	if err != nil {
		return nil, err
	}
	secret, err := os.ReadFile(path)
	if err == nil && len(bytes.TrimSpace(secret)) == 0 {
		return nil, fmt.Errorf("%s is empty; delete it, and a new one is made", path)
	}
	return secret, err
}

// createOnce links a finished file into place, which unlike a rename never replaces the file of a
// process that was quicker.
func createOnce(path string, generate func() ([]byte, error)) error {
	secret, err := generate()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "secret") // with mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(secret)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Link(file.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
