package cudart

import "strings"

// status is a cudaError_t.
type status int

const (
	success                     status = 0
	invalidValue                status = 1
	memoryAllocation            status = 2
	invalidConfiguration        status = 9
	invalidPitchValue           status = 12
	invalidSymbol               status = 13
	invalidChannelDescriptor    status = 20
	invalidMemcpyDirection      status = 21
	invalidFilterSetting        status = 26
	invalidNormSetting          status = 27
	invalidDeviceFunction       status = 98
	invalidDevice               status = 101
	invalidResourceHandle       status = 400
	illegalAddress              status = 700
	launchOutOfResources        status = 701
	assertionFailed             status = 710
	hostMemoryAlreadyRegistered status = 712
	hostMemoryNotRegistered     status = 713
	misalignedAddress           status = 716
	launchFailure               status = 719
	cooperativeLaunchTooLarge   status = 720
	notSupported                status = 801
	invalidClusterSize          status = 912
)

type description struct{ name, text string }

// descriptions has what NVIDIA's runtime says of the errors above, and of those that programs
// commonly name themselves. Programs print and compare these strings.
var descriptions = map[status]description{
	success:                     {"cudaSuccess", "no error"},
	invalidValue:                {"cudaErrorInvalidValue", "invalid argument"},
	memoryAllocation:            {"cudaErrorMemoryAllocation", "out of memory"},
	3:                           {"cudaErrorInitializationError", "initialization error"},
	4:                           {"cudaErrorCudartUnloading", "driver shutting down"},
	invalidConfiguration:        {"cudaErrorInvalidConfiguration", "invalid configuration argument"},
	invalidPitchValue:           {"cudaErrorInvalidPitchValue", "invalid pitch argument"},
	invalidSymbol:               {"cudaErrorInvalidSymbol", "invalid device symbol"},
	17:                          {"cudaErrorInvalidDevicePointer", "invalid device pointer"},
	invalidChannelDescriptor:    {"cudaErrorInvalidChannelDescriptor", "invalid channel descriptor"},
	invalidMemcpyDirection:      {"cudaErrorInvalidMemcpyDirection", "invalid copy direction for memcpy"},
	invalidFilterSetting:        {"cudaErrorInvalidFilterSetting", "linear filtering not supported for non-float type"},
	invalidNormSetting:          {"cudaErrorInvalidNormSetting", "read as normalized float not supported for data type"},
	35:                          {"cudaErrorInsufficientDriver", "CUDA driver version is insufficient for CUDA runtime version"},
	52:                          {"cudaErrorMissingConfiguration", "__global__ function call is not configured"},
	invalidDeviceFunction:       {"cudaErrorInvalidDeviceFunction", "invalid device function"},
	100:                         {"cudaErrorNoDevice", "no CUDA-capable device is detected"},
	invalidDevice:               {"cudaErrorInvalidDevice", "invalid device ordinal"},
	209:                         {"cudaErrorNoKernelImageForDevice", "no kernel image is available for execution on the device"},
	invalidResourceHandle:       {"cudaErrorInvalidResourceHandle", "invalid resource handle"},
	600:                         {"cudaErrorNotReady", "device not ready"},
	illegalAddress:              {"cudaErrorIllegalAddress", "an illegal memory access was encountered"},
	launchOutOfResources:        {"cudaErrorLaunchOutOfResources", "too many resources requested for launch"},
	702:                         {"cudaErrorLaunchTimeout", "the launch timed out and was terminated"},
	assertionFailed:             {"cudaErrorAssert", "device-side assert triggered"},
	hostMemoryAlreadyRegistered: {"cudaErrorHostMemoryAlreadyRegistered", "part or all of the requested memory range is already mapped"},
	hostMemoryNotRegistered:     {"cudaErrorHostMemoryNotRegistered", "pointer does not correspond to a registered memory region"},
	715:                         {"cudaErrorIllegalInstruction", "an illegal instruction was encountered"},
	misalignedAddress:           {"cudaErrorMisalignedAddress", "misaligned address"},
	launchFailure:               {"cudaErrorLaunchFailure", "unspecified launch failure"},
	cooperativeLaunchTooLarge:   {"cudaErrorCooperativeLaunchTooLarge", "too many blocks in cooperative launch"},
	notSupported:                {"cudaErrorNotSupported", "operation not supported"},
	invalidClusterSize:          {"cudaErrorInvalidClusterSize", "a kernel launch error has occurred due to cluster misconfiguration"},
	999:                         {"cudaErrorUnknown", "unknown error"},
}

func (s status) describe() description {
	if d, known := descriptions[s]; known {
		return d
	}
	return description{"unrecognized error code", "unrecognized error code"}
}

// faultStatus returns the error that a GPU gives for the fault that the executor describes.
func faultStatus(fault error) status {
	switch message := fault.Error(); {
	case strings.Contains(message, " fails the assertion "):
		return assertionFailed
	case strings.Contains(message, " misaligned "):
		return misalignedAddress
	case strings.Contains(message, " out of bounds "), strings.Contains(message, " read-only"):
		return illegalAddress
	}
	return launchFailure
}

func (r *Runtime) peekAtLastError(c *call) uint64 {
	if r.faultIsDue {
		return uint64(r.sticky)
	}
	return uint64(r.lastErrors[c.Thread])
}

func (r *Runtime) getLastError(c *call) uint64 {
	defer delete(r.lastErrors, c.Thread)
	return r.peekAtLastError(c)
}

// errorText returns the address of a string that stays in the program's memory.
func (r *Runtime) errorText(text string) uint64 {
	if r.errorTexts[text] == 0 {
		address := r.textsEnd
		data, err := r.process.Share(address, len(text)+1)
		if err != nil {
			r.fatal = err
		}
		copy(data, text)
		r.errorTexts[text], r.textsEnd = address, address+pageBytes
	}
	return r.errorTexts[text]
}
