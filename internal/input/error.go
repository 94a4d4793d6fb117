// Package input reads what users write: text files, YAML and arithmetic
// expressions. Whatever is wrong with them is reported as an [Error] that
// names the file, the line and the cause.
package input

import (
	"errors"
	"fmt"
)

// Pos is a place in a user's file. The zero Pos stands for the command line,
// and Line 0 for a file as a whole.
type Pos struct {
	File string
	Line int
}

// String returns "file:line", leaving out what is unknown.
func (p Pos) String() string {
	if p.File == "" || p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Errorf returns an [Error] at p. The format may wrap another error with %w.
func (p Pos) Errorf(format string, args ...any) error {
	return &Error{Pos: p, Err: fmt.Errorf(format, args...)}
}

// Wrap marks err as bad input at p, unless it is nil or already names a line.
func (p Pos) Wrap(err error) error {
	if e, ok := errors.AsType[*Error](err); err == nil || ok && e.Line > 0 {
		return err
	}
	return &Error{Pos: p, Err: err}
}

// Error is a mistake in the user's input, as opposed to a failure of the
// program or its surroundings. Report several at once with [errors.Join].
type Error struct {
	Pos
	Err error
}

// Errorf returns an [Error] that belongs to no file, such as a bad flag.
func Errorf(format string, args ...any) error { return Pos{}.Errorf(format, args...) }

// Error returns "file:line: cause".
func (e *Error) Error() string {
	if e.File == "" {
		return e.Err.Error()
	}
	return fmt.Sprintf("%s: %v", e.Pos, e.Err)
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// IsBad reports whether err is, or wraps, an [Error].
func IsBad(err error) bool {
	_, ok := errors.AsType[*Error](err)
	return ok
}
