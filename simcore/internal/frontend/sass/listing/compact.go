package listing

import (
	"bytes"
	"strings"
)

// toolkitComment starts the comment that gives the assembler's version, which CUDA 12 does not list.
const toolkitComment = " ptxas "

// Compact returns what [Parse] needs of nvdisasm's output, which is about a quarter of it: no
// debugging sections, no remarks and no runs of blanks. The toolkit's version, if given, comes first.
func Compact(text []byte, toolkit string) []byte {
	var out bytes.Buffer
	if toolkit != "" {
		out.WriteString("//" + toolkitComment + toolkit + "\n")
	}
	keep := true
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		if word, rest := cutWord(line); word == ".section" {
			keep = needed(rest)
		}
		switch {
		case !keep, line == "":
			continue
		case strings.HasPrefix(line, "//##"): // a path keeps its blanks
		case strings.HasPrefix(line, "//"):
			continue
		default:
			line = squeeze(line)
		}
		out.WriteString(line)
		out.WriteByte('\n')
	}
	return out.Bytes()
}
