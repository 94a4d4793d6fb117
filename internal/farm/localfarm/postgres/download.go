package postgres

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/smfarm/smfarm/internal/httpretry"
)

const (
	// mirrorVariable replaces the Maven repository from which the programs are downloaded.
	mirrorVariable = "SMFARM_POSTGRES_MIRROR"
	mavenCentral   = "https://repo1.maven.org/maven2"

	downloadTimeout  = 15 * time.Minute
	maxDownloadBytes = 256 << 20
)

// releases are Zonky's portable builds by major version. Earlier ones do not load on arm64 Linux
// with 16 KB pages.
var releases = map[int]string{anyVersion: "17.9.0", 14: "14.22.0", 15: "15.17.0", 16: "16.13.0", 17: "17.9.0", 18: "18.3.0"}

// downloadRoot is where downloaded programs stay. Root's are kept outside its home, where the
// unprivileged account can run them.
var downloadRoot = func() (string, error) {
	if os.Geteuid() == 0 {
		return "/var/cache/smfarm", nil
	}
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "smfarm"), err
}

// download returns the directory of a portable build of the server, fetching it once.
func download(ctx context.Context, major int, notices io.Writer) (string, error) {
	release, ok := releases[major]
	if !ok {
		return "", fmt.Errorf("no portable build of version %d is known", major)
	}
	root, err := downloadRoot()
	if err != nil {
		return "", err
	}
	// Machines of several kinds may share a home directory.
	target := filepath.Join(root, "postgres-"+release+"-"+platform())
	bin := filepath.Join(target, "bin")
	if isComplete(target) {
		return bin, nil
	}

	fmt.Fprintf(notices, "No PostgreSQL server found; downloading %s into %s.\n", release, target)
	jar, err := fetchVerified(ctx, jarURL(release))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(root, 0o755); err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp(root, "download")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	unpacked := filepath.Join(scratch, "programs")
	if err := unpack(jar, unpacked); err != nil {
		return "", fmt.Errorf("unpack the archive: %w", err)
	}
	// Another process may have won the race, which serves as well.
	if err := os.Rename(unpacked, target); err != nil && !isComplete(target) {
		return "", err
	}
	return bin, nil
}

func isComplete(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "bin", "postgres"))
	return err == nil
}

// platform is this machine as the builds' names have it.
func platform() string {
	name := runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "arm64", "arm64v8", 1)
	if _, err := os.Stat("/etc/alpine-release"); err == nil {
		name += "-alpine"
	}
	return name
}

func jarURL(release string) string {
	repository := strings.TrimRight(cmp.Or(os.Getenv(mirrorVariable), mavenCentral), "/")
	return fmt.Sprintf("%s/io/zonky/test/postgres/%s/%s/%[2]s-%[3]s.jar", repository, "embedded-postgres-binaries-"+platform(), release)
}

// fetchVerified returns a file only if it has the SHA-256 sum that is published beside it.
func fetchVerified(ctx context.Context, url string) ([]byte, error) {
	published, err := fetch(ctx, url+".sha256")
	if err != nil {
		return nil, fmt.Errorf("the archive cannot be verified without its checksum, so it is not used: %w", err)
	}
	file, err := fetch(ctx, url)
	if err != nil {
		return nil, err
	}
	// The name of the file may follow the sum.
	sum := fmt.Appendf(nil, "%x", sha256.Sum256(file))
	if words := bytes.Fields(published); len(words) == 0 || !bytes.EqualFold(words[0], sum) {
		return nil, fmt.Errorf("the archive is not used: its SHA-256 checksum is %s, but the repository says %.64q", sum, published)
	}
	return file, nil
}

func fetch(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, fmt.Errorf("%s is not a valid URL", mirrorVariable) // err may quote a password
	}
	client := http.Client{Transport: httpretry.Transport(&http.Client{Timeout: downloadTimeout})}
	answer, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", request.URL.Redacted(), answer.Status)
	}
	return io.ReadAll(io.LimitReader(answer.Body, maxDownloadBytes))
}
