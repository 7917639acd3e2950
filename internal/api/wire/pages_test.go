package wire_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/codegen/codegen/internal/api/wire"
)

// threePages is a list whose second page is empty.
type threePages struct {
	reads   int
	lastErr error
}

func (l *threePages) read(index int) (list []string, next int, err error) {
	l.reads++
	switch index {
	case 0:
		return []string{"a", "b"}, 1, nil
	case 1:
		return nil, 2, nil
	default:
		return []string{"c"}, 0, l.lastErr
	}
}

func TestPagesGoPastAnEmptyPage(t *testing.T) {
	all, err := wire.Collect(wire.Pages(new(threePages).read))
	if err != nil || !slices.Equal(all, []string{"a", "b", "c"}) {
		t.Errorf("got %v and %v, want a, b and c", all, err)
	}
}

func TestAFailedPageGivesNoPartialList(t *testing.T) {
	list := &threePages{lastErr: errors.New("the store is down")}
	all, err := wire.Collect(wire.Pages(list.read))
	if all != nil || !errors.Is(err, list.lastErr) {
		t.Errorf("got %v and %v, want only the error", all, err)
	}
}

func TestPagesAreReadOnlyWhenAskedFor(t *testing.T) {
	list := new(threePages)
	for _, err := range wire.Pages(list.read) {
		if err != nil {
			t.Fatal(err)
		}
		break
	}
	if list.reads != 1 {
		t.Errorf("read %d pages, want 1", list.reads)
	}
}
