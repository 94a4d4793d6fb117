package postgres

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ulikunitz/xz"
)

const workingProgram = "#!/bin/sh\n[ \"$1\" = --version ] && echo 'postgres (PostgreSQL) 17.9'\n"

// A mirror stands in for the Maven repository.
type mirror struct {
	jar, checksum []byte       // nil is missing
	refusals      atomic.Int32 // the next so many requests are answered with 429
	downloads     atomic.Int32
}

// newMirror replaces the real repository and the real cache. Its archive is laid out as a portable
// build is, and has further files of the given names.
func newMirror(t *testing.T, program string, names ...string) *mirror {
	var archive bytes.Buffer
	jar := zip.NewWriter(&archive)
	entry, err := jar.Create("postgres.txz")
	must(t, err)
	compressed, err := xz.NewWriter(entry)
	must(t, err)
	files := tar.NewWriter(compressed)
	must(t, files.WriteHeader(&tar.Header{Name: "bin/", Typeflag: tar.TypeDir}))
	must(t, files.WriteHeader(&tar.Header{Name: "bin/postgres", Typeflag: tar.TypeSymlink, Linkname: "initdb"}))
	for _, name := range append(names, "bin/initdb") {
		must(t, files.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(program))}))
		_, err := io.WriteString(files, program)
		must(t, err)
	}
	must(t, errors.Join(files.Close(), compressed.Close(), jar.Close()))

	m := &mirror{jar: archive.Bytes(), checksum: fmt.Appendf(nil, "%x  postgres.jar\n", sha256.Sum256(archive.Bytes()))}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	t.Setenv(mirrorVariable, server.URL)
	root, original := t.TempDir(), downloadRoot
	downloadRoot = func() (string, error) { return root, nil }
	t.Cleanup(func() { downloadRoot = original })
	return m
}

func (m *mirror) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch extension := path.Ext(r.URL.Path); {
	case m.refusals.Add(-1) >= 0:
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusTooManyRequests)
	case extension == ".jar" && m.jar != nil:
		m.downloads.Add(1)
		_, _ = w.Write(m.jar)
	case extension == ".sha256" && m.checksum != nil:
		_, _ = w.Write(m.checksum)
	default:
		http.NotFound(w, r)
	}
}

func TestAFailedDownloadSaysWhy(t *testing.T) {
	for _, c := range []struct {
		want    string
		prepare func(*mirror)
		names   []string
	}{
		{want: "without its checksum", prepare: func(m *mirror) { m.checksum = nil }},
		{want: "the repository says", prepare: func(m *mirror) { m.checksum = []byte{} }},
		{want: "the repository says", prepare: func(m *mirror) { m.jar = append(m.jar, 0) }},
		{want: "429 Too Many Requests", prepare: func(m *mirror) { m.refusals.Store(100) }},
		{want: "escapes", prepare: func(*mirror) {}, names: []string{"../outside"}},
	} {
		ran := filepath.Join(t.TempDir(), "ran")
		c.prepare(newMirror(t, "#!/bin/sh\ntouch '"+ran+"'\n", c.names...))
		_, err := firstUsable(t.Context(), nil, account{}, anyVersion, io.Discard)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("error = %v; want it to say %q", err, c.want)
		}
		root, _ := downloadRoot()
		kept, _ := os.ReadDir(root)
		if _, err := os.Stat(ran); err == nil || len(kept) > 0 {
			t.Errorf("%s: the program was run, or %v was kept", c.want, kept)
		}
	}

	newMirror(t, "#!/bin/sh\necho 'libxml2.so.2: cannot open shared object file' >&2; exit 127\n")
	if _, err := firstUsable(t.Context(), nil, account{}, anyVersion, io.Discard); err == nil || !strings.Contains(err.Error(), "libxml2.so.2") {
		t.Errorf("error = %v; want the loader's message", err)
	}
}

func TestProgramsAreDownloadedOnceAndOnlyWhenMissing(t *testing.T) {
	m := newMirror(t, workingProgram)
	m.refusals.Store(2)
	var install installation
	for range 2 {
		var err error
		install, err = firstUsable(t.Context(), []string{t.TempDir()}, account{}, anyVersion, t.Output())
		must(t, err)
	}
	downloadRoot = func() (string, error) { return t.TempDir(), nil }
	found, err := firstUsable(t.Context(), []string{install.bin}, account{}, 17, t.Output())
	if err != nil || found != install || m.downloads.Load() != 1 {
		t.Errorf("found %v, %v after %d downloads; want %v after one", found, err, m.downloads.Load(), install)
	}

	m.jar = nil
	_, err = firstUsable(t.Context(), []string{install.bin}, account{}, 15, t.Output())
	for _, want := range []string{"PostgreSQL 15, which wrote this data directory", "has version 17", "download:", "apt-get install postgresql"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v; want it to say %q", err, want)
		}
	}
}

func TestAFailedStartLeavesNoCluster(t *testing.T) {
	t.Setenv(binVariable, t.TempDir())
	dir := t.TempDir()
	if _, err := Join(t.Context(), dir, t.Output()); err == nil || !strings.Contains(err.Error(), binVariable) {
		t.Errorf("error = %v; want it to name %s", err, binVariable)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 || entries[0].Name() != "run" {
		t.Errorf("the data directory holds %v", entries)
	}
}
