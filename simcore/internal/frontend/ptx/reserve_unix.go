//go:build linux || darwin

package ptx

import "syscall"

// reserve returns zeroed memory that costs nothing until it is written. It lies outside Go's heap,
// where gigabytes would put off garbage collection, or with a memory limit bring it on without end.
func reserve(size int64) ([]byte, error) {
	return syscall.Mmap(-1, 0, int(size), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_NORESERVE)
}

func unreserve(data []byte) { _ = syscall.Munmap(data) } // it fails only for memory that reserve did not return
