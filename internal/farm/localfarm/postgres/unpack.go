package postgres

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/ulikunitz/xz"
)

// unpack writes the programs of a portable build, which are a tar.xz inside a jar, into the new
// directory dir. No name or link in the archive can lead outside it.
func unpack(jar []byte, dir string) error {
	archive, err := zip.NewReader(bytes.NewReader(jar), int64(len(jar)))
	if err != nil {
		return err
	}
	names, _ := fs.Glob(archive, "*.txz") // the pattern is well formed
	if len(names) != 1 {
		return errors.New("it does not hold one .txz file")
	}
	compressed, err := archive.Open(names[0])
	if err != nil {
		return err
	}
	defer compressed.Close()
	stream, err := xz.NewReader(bufio.NewReader(compressed))
	if err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()

	for files := tar.NewReader(stream); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = unpackEntry(root, header, files)
		}
		if err != nil {
			return err
		}
	}
}

func unpackEntry(root *os.Root, header *tar.Header, contents io.Reader) error {
	if err := root.MkdirAll(path.Dir(header.Name), 0o755); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeSymlink:
		return root.Symlink(header.Linkname, header.Name)
	case tar.TypeLink:
		return root.Link(header.Linkname, header.Name)
	case tar.TypeReg:
		data, err := io.ReadAll(contents)
		if err != nil {
			return err
		}
		return root.WriteFile(header.Name, data, header.FileInfo().Mode().Perm()&0o755)
	default:
		return nil
	}
}
