package record_test

import (
	"testing"

	"github.com/smfarm/smfarm/internal/testenv"
)

func TestMain(m *testing.M) { testenv.RunWithoutLeaks(m) }
