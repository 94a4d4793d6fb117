//go:build !linux && !darwin

package ptx

func reserve(size int64) ([]byte, error) { return make([]byte, size), nil }

func unreserve([]byte) {}
