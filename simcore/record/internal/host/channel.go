package host

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
)

// The commands that the stand-in obeys.
const (
	commandReturn uint64 = iota
	commandRead
	commandReadString
	commandWrite
	commandMap
	commandPrint
	commandQuit
)

const (
	maxStringBytes = 1 << 20
	// readsInFlight keeps unanswered commands within the socket's buffer, so that the two sides
	// never both wait to write.
	readsInFlight = 256
)

// Call is a call of a CUDA function, in which a thread of the program waits.
type Call struct {
	Function uint64 // an index into [Program.Imports]
	Thread   uint64
	Args     [12]uint64 // as the registers held them: above a 32-bit argument the bits are arbitrary
}

// Piece is some of the program's memory, and where to put it.
type Piece struct {
	Address uint64
	Data    []byte
}

// Channel is the connection to the stand-in. After a failure its methods do nothing, and
// [Channel.Err] has the reason.
type Channel struct {
	in  *bufio.Reader
	out *bufio.Writer
	err error
}

func newChannel(socket io.ReadWriter) *Channel {
	return &Channel{in: bufio.NewReader(socket), out: bufio.NewWriter(socket)}
}

// Err returns what broke the connection; usually the program has ended.
func (c *Channel) Err() error { return c.err }

// Next waits for a call, and reports whether there is one.
func (c *Channel) Next(call *Call) bool {
	c.receiveWords(&call.Function, &call.Thread)
	for i := range call.Args {
		c.receiveWords(&call.Args[i])
	}
	return c.err == nil
}

// Return ends the call under way, once the caller asks for the next.
func (c *Channel) Return(value uint64) { c.send(commandReturn, value, 0, nil) }

// Read fills the pieces from the program's memory.
func (c *Channel) Read(pieces ...Piece) {
	for len(pieces) > 0 {
		batch := pieces[:min(len(pieces), readsInFlight)]
		for _, p := range batch {
			c.send(commandRead, p.Address, len(p.Data), nil)
		}
		for _, p := range batch {
			c.receive(p.Data)
		}
		pieces = pieces[len(batch):]
	}
}

// ReadString returns the C string at an address.
func (c *Channel) ReadString(address uint64) string {
	var size uint64
	c.send(commandReadString, address, 0, nil)
	if c.receiveWords(&size); size > maxStringBytes {
		c.err = fmt.Errorf("the program passed a name of %d bytes", size)
		return ""
	}
	text := make([]byte, size)
	c.receive(text)
	return string(text)
}

// Write changes the program's memory.
func (c *Channel) Write(address uint64, data []byte) { c.send(commandWrite, address, len(data), data) }

// Print writes to the program's standard output, after all that it has printed itself.
func (c *Channel) Print(text []byte) { c.send(commandPrint, 0, len(text), text) }

func (c *Channel) send(kind, address uint64, size int, data []byte) {
	command := c.out.AvailableBuffer()
	for _, word := range [...]uint64{kind, address, uint64(size)} {
		command = binary.LittleEndian.AppendUint64(command, word)
	}
	_, _ = c.out.Write(command) // the next Flush reports a failure
	_, _ = c.out.Write(data)
}

func (c *Channel) receive(data []byte) {
	if c.err == nil {
		c.err = c.out.Flush()
	}
	if c.err == nil {
		_, c.err = io.ReadFull(c.in, data)
	}
}

func (c *Channel) receiveWords(words ...*uint64) {
	var data [8]byte
	for _, word := range words {
		c.receive(data[:])
		*word = binary.LittleEndian.Uint64(data[:])
	}
}
