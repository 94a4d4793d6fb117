package output

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"
)

var unsafeInFileName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// ReportName turns a campaign's name, which may be any text, into a plain file name of its own.
func ReportName(campaign string) string {
	const longest = 80
	name := strings.Trim(unsafeInFileName.ReplaceAllString(campaign, "-"), "-")
	if name != campaign || len(name) > longest {
		name = strings.TrimLeft(fmt.Sprintf("%.*s-%08x", longest, name, crc32.ChecksumIEEE([]byte(campaign))), "-")
	}
	return name + ".html"
}
