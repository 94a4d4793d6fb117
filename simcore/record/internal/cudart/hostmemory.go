package cudart

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/record/internal/host"
)

// registration is host memory from cudaHostRegister.
type registration struct {
	address uint64
	size    int
	mirror  *allocation // nil until the program asks for its device pointer
}

// registrationOf returns a registration that holds some of the bytes at a host address, or nil.
func (r *Runtime) registrationOf(address uint64, size int) *registration {
	for _, g := range r.registrations {
		if address < g.address+uint64(g.size) && g.address < address+uint64(size) {
			return g
		}
	}
	return nil
}

func (r *Runtime) hostRegister(c *call) status {
	switch address, size := c.Args[0], c.size(1); {
	case address == 0 || size == 0 || r.find(address) != nil:
		return invalidValue
	case r.registrationOf(address, size) != nil:
		return hostMemoryAlreadyRegistered
	default:
		r.registrations = append(r.registrations, &registration{address: address, size: size})
		return success
	}
}

func (r *Runtime) hostUnregister(c *call) status {
	i := slices.IndexFunc(r.registrations, func(g *registration) bool { return g.address == c.Args[0] })
	if i < 0 {
		return hostMemoryNotRegistered
	}
	if mirror := r.registrations[i].mirror; mirror != nil {
		r.release(mirror)
	}
	r.registrations = slices.Delete(r.registrations, i, i+1)
	return success
}

// devicePointer returns the pointer by which kernels reach pinned or registered memory, or 0.
func (r *Runtime) devicePointer(address uint64) uint64 {
	if a := r.find(address); a != nil && a.size > 0 && a.kind.isMapped() {
		return address
	}
	g := r.registrationOf(address, 1)
	if g != nil && g.mirror == nil {
		g.mirror = r.allocate(mirrorMemory, g.size)
	}
	if g == nil || g.mirror == nil {
		return 0
	}
	return g.mirror.Address + address - g.address
}

func (r *Runtime) hostGetDevicePointer(c *call) status {
	if pointer := r.devicePointer(c.Args[1]); pointer != 0 {
		return r.store(c.Args[0], pointer)
	}
	return invalidValue
}

// hostPointer returns the host's address of a byte of a mirror.
func (r *Runtime) hostPointer(mirror *allocation, address uint64) uint64 {
	i := slices.IndexFunc(r.registrations, func(g *registration) bool { return g.mirror == mirror })
	return r.registrations[i].address + address - mirror.Address
}

// loadMirrors gives kernels what the host has in its registered memory.
func (r *Runtime) loadMirrors() {
	for _, g := range r.registrations {
		if g.mirror != nil {
			r.process.Read(host.Piece{Address: g.address, Data: g.mirror.Data[:g.size]})
		}
	}
}

func (r *Runtime) pointerGetAttributes(c *call) status {
	const unregistered, onHost, onDevice, managed, noDevice = 0, 1, 2, 3, -2
	type attributes struct {
		Type, Device               int32
		DevicePointer, HostPointer uint64
	}
	address := c.Args[1]
	found := attributes{unregistered, noDevice, 0, address}
	switch a := r.find(address); {
	case r.registrationOf(address, 1) != nil:
		found = attributes{onHost, 0, r.devicePointer(address), address}
	case a == nil || address-a.Address >= uint64(a.size):
	case a.kind == mirrorMemory:
		found = attributes{onHost, 0, address, r.hostPointer(a, address)}
	case a.kind == pinnedMemory:
		found = attributes{onHost, 0, address, address}
	case a.kind == managedMemory:
		found = attributes{managed, 0, address, address}
	default:
		found = attributes{onDevice, 0, address, 0}
	}
	return r.store(c.Args[0], found)
}
