package workload

import (
	"context"
	"errors"

	"github.com/smfarm/smfarm/simcore/internal/array"
	ptx "github.com/smfarm/smfarm/simcore/internal/entries"
)

type memory struct {
	*buffer
	held *ptx.Buffer
}
type texture struct{ Buffer string }
type recordedKernel struct{}

func (m *memory) array() array.Array                      { return array.Array{Type: m.Type, Data: m.held.Data} }
func (m *memory) isFlagged() bool                         { return m.array().At(0) != 0 }
func (r *run) allocate() error                            { return errors.New("PTX cannot be executed yet") }
func (r *run) launch(context.Context, *step, *bool) error { return r.allocate() }
