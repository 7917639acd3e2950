package validate_test

import (
	"errors"
	"io"
	"testing"

	"github.com/codegen/codegen/internal/input/validate"
)

func TestWithinPutsAPathBeforeMistakesOnly(t *testing.T) {
	const want = "parcels[1].lines[0].sku is required"
	err := validate.Within("parcels[1]", validate.Within("lines[0]", validate.Errorf("sku is required")))
	if mistake, ok := errors.AsType[*validate.Error](err); !ok || mistake.Message != want {
		t.Errorf("got %#v, want the mistake %q", err, want)
	}
	if err := validate.Within("parcels[1]", io.EOF); !errors.Is(err, io.EOF) || err.Error() != io.EOF.Error() {
		t.Errorf("another error became %v", err)
	}
	if err := validate.Within("parcels[1]", nil); err != nil {
		t.Errorf("nil became %v", err)
	}
}
