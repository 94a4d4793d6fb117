package recording

import (
	"cmp"
	"math"
	"regexp"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/smfarm/smfarm/simcore/internal/array"
)

// Signature is what a kernel's mangled name tells.
type Signature struct {
	// Title is the name with its namespace and template arguments, and Base without them.
	Title, Base string
	params      []string // C++ types; nil for an extern "C" kernel
}

// Demangle reads the name of a kernel or a variable.
func Demangle(symbol string) Signature {
	s := Signature{Title: demangle.Filter(symbol, demangle.NoParams), Base: demangle.Filter(symbol, demangle.NoParams, demangle.NoTemplateParams)}
	s.Base = s.Base[strings.LastIndex(s.Base, ":")+1:]
	tree, _ := demangle.ToAST(symbol) // nil if the name is not mangled
	if typed, ok := tree.(*demangle.Typed); ok {
		if function, ok := typed.Type.(*demangle.FunctionType); ok {
			for _, param := range function.Args {
				s.params = append(s.params, demangle.ASTToString(param))
			}
		}
	}
	return s
}

// param returns the C++ type of a parameter without its qualifiers, or "".
func (k *Kernel) param(i int) string {
	if len(k.params) != len(k.Params) {
		return ""
	}
	return qualifiers.ReplaceAllString(k.params[i], "")
}

var qualifiers = regexp.MustCompile(` (const|volatile|restrict)\b`)

// cTypes gives the element types of C++ and CUDA types. Vectors such as float4 go by their stem.
var cTypes = map[string]array.Type{
	"bool": array.U8, "char": array.I8, "signed char": array.I8, "unsigned char": array.U8, "uchar": array.U8,
	"short": array.I16, "unsigned short": array.U16, "ushort": array.U16,
	"int": array.I32, "unsigned int": array.U32, "uint": array.U32,
	"long": array.I64, "long long": array.I64, "longlong": array.I64,
	"unsigned long": array.U64, "unsigned long long": array.U64, "ulong": array.U64, "ulonglong": array.U64,
	"__half": array.F16, "__nv_bfloat16": array.BF16, "float": array.F32, "double": array.F64,
}

var vectorLength = regexp.MustCompile(`[1-4]$`)

// cType returns the elements that a C++ type is made of, or 0.
func cType(name string) array.Type {
	if strings.HasSuffix(name, "*") {
		return array.U64
	}
	return cmp.Or(cTypes[name], cTypes[vectorLength.ReplaceAllString(name, "")])
}

// pointeeType returns the elements that a parameter points to, or 0.
func (k *Kernel) pointeeType(i int) array.Type {
	if pointee, isPointer := strings.CutSuffix(k.param(i), "*"); isPointer {
		return cType(pointee)
	}
	return 0
}

func (h *history) suggestType(t array.Type) {
	if h.typ == 0 && t != 0 && len(h.Data)%t.Size() == 0 {
		h.typ = t
	}
}

// elementType returns the buffer's type, and guesses it from the content if no kernel has told.
// Every type gives the same bits; it decides only how the manifest reads, and whether expected
// values have a tolerance.
func (h *history) elementType() array.Type {
	if h.typ == 0 {
		h.typ = guessType(h.Data)
	}
	return h.typ
}

func guessType(data []byte) array.Type {
	switch {
	case len(data)%4 != 0:
		return array.U8
	case looksLike(array.F32, data):
		return array.F32
	case len(data)%8 == 0 && looksLike(array.F64, data):
		return array.F64
	}
	return array.I32
}

// looksLike reports whether a sample of the data, read as floats, is of everyday magnitudes.
// Small integers read as floats are far below them, and negative ones are NaN.
func looksLike(t array.Type, data []byte) bool {
	const samples, tiny, huge = 1024, 1e-20, 1e20
	a := array.Array{Type: t, Data: data}
	usual, unusual := 0, 0
	for i := 0; i < a.Len(); i += a.Len()/samples | 1 {
		if x := math.Abs(a.At(i)); x > tiny && x < huge {
			usual++
		} else if x != 0 {
			unusual++
		}
	}
	return usual > 16*unusual
}
