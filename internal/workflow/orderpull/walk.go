package orderpull

import (
	"cmp"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/connector"
	"github.com/codegen/codegen/internal/workflow/rowstore"
)

// walk decides which page of a window is read next. It is a down task's checkpoint.
//
// A record that is edited leaves a modified-time window, and those behind it move
// toward the first page. So that list is read backward: they move onto pages that
// are still unread. A creation-time list is read forward.
type walk struct {
	Backward bool `json:"backward"`
	Size     int  `json:"size"`
	// Page is the next to read, or 0 at the end.
	Page int `json:"page"`
	// Total is the last that the platform reported, or -1.
	Total int `json:"total"`
	// Regrowths counts the times that the list grew, and was begun again.
	Regrowths int `json:"regrowths,omitzero"`
	// Edges holds the page that each time was first or last on.
	Edges map[rowstore.Millis]int `json:"edges,omitzero"`
	// Skipped is the first page that failed.
	Skipped *skip `json:"skipped,omitzero"`
	// Storing has the ids of the page in hand, whose records may be stored but have no task yet.
	Storing []string `json:"storing,omitzero"`
	// Census is kept only for a window of one instant.
	Census *census `json:"census,omitzero"`
}

type skip struct {
	Page   int           `json:"page"`
	Class  failure.Class `json:"class"`
	Cause  failure.Cause `json:"cause"`
	Reason string        `json:"reason"`
	// InARow counts the pages that have failed since one was read.
	InARow int `json:"inARow"`
}

const (
	// mostSkipsInARow tells a bad page from a platform that is down.
	mostSkipsInARow = 3
	mostRegrowths   = 5
)

func (k *walk) lastPage() int { return max((k.Total+k.Size-1)/k.Size, 1) }

func (k *walk) begin() {
	if k.Page, k.Edges = 1, nil; k.Backward {
		k.Page = k.lastPage()
	}
}

// passed moves on from a page that was read.
func (k *walk) passed(page connector.Page) error {
	earlier := k.Total
	if k.Total = page.Total; k.Skipped != nil {
		k.Skipped.InARow = 0
	}
	known := earlier >= 0 && k.Total >= 0
	switch {
	case known && k.Total > earlier:
		// A record that the platform shows late may be on any page.
		k.begin()
		if k.Regrowths++; k.Regrowths%mostRegrowths == 0 {
			return failure.Transient.Errorf(failure.Service, "the window keeps gaining records; if this lasts, raise the stream's delay")
		}
	case k.Backward:
		k.Page = min(k.Page-1, k.lastPage())
	case known && k.Total < earlier && k.Page > 1:
		// Deleted records have pulled unread ones onto earlier pages.
		k.Page = max(k.Page-(earlier-k.Total+k.Size-1)/k.Size, 1)
	case page.More:
		k.Page++
	default:
		k.Page = 0
	}
	return nil
}

// skip moves on from a page that failed, so that it holds up no other.
func (k *walk) skip(failed *failure.Error) {
	k.Skipped = cmp.Or(k.Skipped, &skip{Page: k.Page, Class: failed.Class, Cause: failed.Cause, Reason: failed.Reason})
	switch k.Skipped.InARow++; {
	case k.Skipped.InARow >= mostSkipsInARow, !k.Backward && k.Total >= 0 && k.Page >= k.lastPage():
		k.Page = 0
	case k.Backward:
		k.Page--
	default:
		k.Page++
	}
}

// rewind prepares the retry of a skipped page. Its records may move meanwhile,
// so the pages that they can reach are read again with it.
func (k *walk) rewind() *failure.Error {
	skipped := k.Skipped
	if k.Skipped, k.Page = nil, skipped.Page; !k.Backward || k.Regrowths > 0 {
		k.begin()
	}
	return &failure.Error{Class: skipped.Class, Cause: skipped.Cause, Reason: skipped.Reason}
}

// straddlers returns the times that the page shares with the edge of another.
// A platform may order such ties anew for each request, and so hide one of them.
func (k *walk) straddlers(times []rowstore.Millis) (shared []rowstore.Millis) {
	for i, at := range times {
		if page, isEdge := k.Edges[at]; isEdge && page != k.Page && (i == 0 || at != times[i-1]) {
			shared = append(shared, at)
		}
	}
	return shared
}

func (k *walk) noteEdges(times []rowstore.Millis) {
	if len(times) == 0 {
		return
	}
	if k.Edges == nil {
		k.Edges = map[rowstore.Millis]int{}
	}
	k.Edges[times[0]], k.Edges[times[len(times)-1]] = k.Page, k.Page
}
