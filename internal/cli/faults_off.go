//go:build !faults

package cli

import "github.com/smfarm/smfarm/simcore"

var injectFault func(*simcore.Config)
