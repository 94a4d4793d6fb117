package postgres

import (
	"archive/tar"
	"archive/zip"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ulikunitz/xz"
)

// mirror serves a stand-in for the portable build, laid out as that is: programs in a tar.xz in
// a jar. It replaces the real repository and the real cache, and counts its downloads.
func mirror(t *testing.T, working bool) *atomic.Int32 {
	var downloads atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !working || !strings.HasSuffix(r.URL.Path, ".jar") {
			http.NotFound(w, r)
			return
		}
		downloads.Add(1)
		if err := writeJar(w); err != nil {
			t.Error(err)
		}
	}))
	t.Cleanup(server.Close)
	t.Setenv(mirrorVariable, server.URL)
	root, original := t.TempDir(), downloadRoot
	downloadRoot = func() (string, error) { return root, nil }
	t.Cleanup(func() { downloadRoot = original })
	return &downloads
}

func writeJar(w io.Writer) error {
	const program = "#!/bin/sh\n[ \"$1\" = --version ] && echo 'postgres (PostgreSQL) 17.5'\n"
	jar := zip.NewWriter(w)
	defer jar.Close()
	entry, err := jar.Create("postgres.txz")
	if err != nil {
		return err
	}
	compressed, err := xz.NewWriter(entry)
	if err != nil {
		return err
	}
	defer compressed.Close()
	files := tar.NewWriter(compressed)
	defer files.Close()
	for _, name := range []string{"bin/initdb", "bin/postgres"} {
		if err := files.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(program))}); err != nil {
			return err
		}
		if _, err := io.WriteString(files, program); err != nil {
			return err
		}
	}
	return nil
}

func TestProgramsAreDownloadedOnceAndOnlyWhenMissing(t *testing.T) {
	downloads := mirror(t, true)
	var install installation
	for range 2 {
		var err error
		install, err = firstUsable(t.Context(), []string{t.TempDir()}, account{}, anyVersion, t.Output())
		must(t, err)
	}
	downloadRoot = func() (string, error) { return t.TempDir(), nil }
	found, err := firstUsable(t.Context(), []string{install.bin}, account{}, 17, t.Output())
	if err != nil || found != install || downloads.Load() != 1 {
		t.Errorf("found %v, %v after %d downloads; want %v after one", found, err, downloads.Load(), install)
	}

	mirror(t, false)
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
