package listing

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
)

// A listing is assembly text, in which a label may be used before it is defined. This file is the
// first of two passes: it sorts the lines into sections, and gives each its offset.

const (
	maxSectionBytes = 1 << 40
	maxContentBytes = 1 << 28 // of a section's start that is not all zeros
)

// section is an ELF section, with its expressions not yet evaluated.
type section struct {
	name    string
	line    int
	size    int
	align   int
	labels  map[string]int
	symbols []*declaration
	values  []value
	code    []Instruction // with no more than Address, Encoding, Text and the lines

	registers, barriers int // from the section's flags, before CUDA 13
}

// declaration is what the directives say of a symbol.
type declaration struct {
	name, size string
	line       int
	kernel     bool
}

// value is one directive's list of numbers.
type value struct {
	offset, width, line int
	expressions         string
}

// reader holds the first pass.
type reader struct {
	file     string
	line     int
	module   *Module
	sections []*section
	owners   map[string]*section // of each label
	current  *section            // nil in a section that is skipped

	location Instruction // the lines that the next instruction came from
	halfRead bool        // whether the last instruction lacks its second word
}

func (r *reader) errorAt(line int, err error) error {
	return input.Pos{File: r.file, Line: line}.Wrap(err)
}

// needed reports whether a section has a part in running a kernel.
func needed(name string) bool {
	for _, prefix := range []string{".text.", ".nv.info", ".nv.constant", ".nv.global", ".nv.shared."} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}

// cutWord splits text at its first blank.
func cutWord(text string) (word, rest string) {
	if i := strings.IndexAny(text, " \t"); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

func (r *reader) readLine(line string) error {
	if r.halfRead {
		return r.readSecondWord(line)
	}
	if comment, ok := strings.CutPrefix(line, "//"); ok {
		r.readComment(comment)
		return nil
	}
	word, rest := cutWord(line)
	switch word {
	case "":
		return nil
	case ".section":
		r.startSection(rest)
		return nil
	case ".target", ".headerflags":
		return r.readArch(rest)
	case ".elftype":
		if strings.Contains(rest, "ET_REL") {
			return errors.New("this is relocatable code; compile without -rdc, or link it with nvlink")
		}
		return nil
	}
	switch {
	case r.current == nil:
		return nil
	case strings.HasPrefix(word, "/*"):
		return r.readContent(word, rest)
	case strings.HasSuffix(word, ":") && rest == "":
		label := strings.TrimSuffix(word, ":")
		r.current.labels[label], r.owners[label] = r.current.size, r.current
		return nil
	case strings.HasPrefix(word, "."):
		return r.readDirective(word, rest)
	}
	return fmt.Errorf("%.60q is no instruction, label or directive", line)
}

func (r *reader) readComment(comment string) {
	if version, ok := strings.CutPrefix(comment, toolkitComment); ok {
		r.module.Toolkit = version
		return
	}
	place, ok := strings.CutPrefix(comment, `## File "`)
	if !ok {
		return
	}
	file, rest, _ := strings.Cut(place, `", line `)
	number, _ := cutWord(rest)
	line, _ := strconv.Atoi(number)
	if strings.HasPrefix(file, ".nv_debug_ptx_txt") {
		r.location.PTXLine = line
	} else {
		r.location.SourceFile, r.location.SourceLine = file, line
	}
}

func (r *reader) readArch(text string) error {
	for word := range strings.FieldsSeq(strings.Trim(text, `@"`)) {
		digits := strings.TrimRight(strings.TrimPrefix(strings.TrimPrefix(word, "sm_"), "EF_CUDA_SM"), "af")
		if arch, err := strconv.Atoi(digits); err == nil {
			const oldest, newest = 70, 90
			if arch < oldest || arch > newest {
				return fmt.Errorf("this is code for sm_%d, and only sm_%d to sm_%d can be read", arch, oldest, newest)
			}
			r.module.Arch = arch
		}
	}
	return nil
}

func (r *reader) startSection(text string) {
	name, _, _ := strings.Cut(text, ",")
	r.current, r.location = nil, Instruction{}
	if needed(name) {
		r.current = &section{name: name, line: r.line, align: 1, labels: map[string]int{}}
		r.sections = append(r.sections, r.current)
	}
}

func (r *reader) readDirective(directive, rest string) error {
	s := r.current
	name, attribute, _ := strings.Cut(rest, ",")
	switch directive {
	case ".zero", ".align":
		n, err := strconv.Atoi(rest)
		if err != nil || n < 0 || n > maxSectionBytes-s.size {
			return fmt.Errorf("%s needs a number of bytes, not %.40q", directive, rest)
		}
		if directive == ".zero" {
			s.size += n
		} else {
			s.align = max(s.align, n) // the listing shows all padding as zeros
		}
	case ".size":
		r.declare(name).size, _, _ = strings.Cut(attribute, ",")
	case ".other":
		r.declare(name).kernel = strings.Contains(attribute, "STO_CUDA_ENTRY")
	case ".sectionflags", ".sectioninfo":
		for flag := range strings.FieldsSeq(strings.Trim(rest, `@"`)) {
			switch key, number, _ := strings.Cut(flag, "="); key {
			case "SHF_BARRIERS":
				s.barriers, _ = strconv.Atoi(number)
			case "SHI_REGISTERS":
				s.registers, _ = strconv.Atoi(number)
			}
		}
	}
	return nil
}

// declare returns the declaration of a symbol, whose directives stand together.
func (r *reader) declare(name string) *declaration {
	s := r.current
	if n := len(s.symbols); n == 0 || s.symbols[n-1].name != name {
		s.symbols = append(s.symbols, &declaration{name: name, line: r.line})
	}
	return s.symbols[len(s.symbols)-1]
}

var widths = map[string]int{".byte": 1, ".short": 2, ".word": 4, ".dword": 8}

// readContent reads a line that starts with its offset: data, or the first line of an instruction.
func (r *reader) readContent(stamp, rest string) error {
	s := r.current
	offset, err := strconv.ParseInt(strings.Trim(stamp, "/*"), 16, 64)
	if err != nil || offset < int64(s.size) || offset > maxContentBytes {
		return fmt.Errorf("expected the offset /*%04x*/, not %.40q", s.size, stamp)
	}
	if !strings.HasPrefix(s.name, ".text.") {
		directive, expressions := cutWord(rest)
		width := widths[directive]
		if width == 0 {
			return fmt.Errorf("%.40q is no directive for data", directive)
		}
		s.values = append(s.values, value{int(offset), width, r.line, expressions})
		s.size = int(offset) + width*(1+strings.Count(expressions, ","))
		return nil
	}
	if want := len(s.code) * InstructionBytes; int(offset) != want {
		return fmt.Errorf("expected the instruction at /*%04x*/, not %.40q", want, stamp)
	}
	text, comment, _ := strings.Cut(rest, ";")
	in := r.location
	in.Address, in.Text, in.Line = int(offset), squeeze(text), r.line
	if in.Encoding[0], err = encodingWord(comment); err != nil {
		return err
	}
	s.code, s.size, r.halfRead = append(s.code, in), in.Address+InstructionBytes, true
	return nil
}

func (r *reader) readSecondWord(line string) (err error) {
	r.halfRead = false
	r.current.code[len(r.current.code)-1].Encoding[1], err = encodingWord(line)
	return err
}

func encodingWord(comment string) (uint64, error) {
	digits := strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(comment), "/*"), "*/")
	word, err := strconv.ParseUint(strings.TrimSpace(digits), 0, 64)
	if err != nil {
		return 0, errors.New("an instruction lacks its encoding, which nvdisasm -hex prints")
	}
	return word, nil
}

// squeeze leaves one blank between words, and none around them.
func squeeze(text string) string {
	text = strings.TrimSpace(text)
	if !strings.Contains(text, "  ") && !strings.Contains(text, "\t") {
		return text
	}
	return strings.Join(strings.Fields(text), " ")
}
