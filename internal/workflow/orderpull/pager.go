package orderpull

import (
	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/connector"
	"github.com/codegen/codegen/internal/workflow/rowstore"
)

const (
	// After maxSkipsInARow failed pages, the platform is taken to be down and the pass ends.
	maxSkipsInARow = 3
	// restartsPerAttempt is how often a growing list is started again before the attempt fails.
	restartsPerAttempt = 5
)

// pager decides which page of a window is read next. It is a down task's checkpoint.
//
// A list by creation time is read forward. A list by modified time is read backward:
// a record that is edited leaves the window, and those after it shift toward the
// first page. Reading backward, they shift onto pages that are still to be read.
type pager struct {
	Backward bool `json:"backward"`
	Size     int  `json:"size"`
	// Page is the next to read, or 0 at the end of a pass.
	Page int `json:"page"`
	// Total is the number of records that the platform last reported, or -1.
	Total int `json:"total"`
	// Restarts counts the times that the list grew, and so was started again.
	Restarts int `json:"regrowths,omitzero"`
	// Edges maps the first and last time on each page to that page's number.
	Edges map[rowstore.Millis]int `json:"edges,omitzero"`
	// Skipped is the first page that failed in this pass.
	Skipped *skippedPage `json:"skipped,omitzero"`
	// Storing holds the ids on the current page. After a crash, those records may be
	// stored but have no task yet.
	Storing []string `json:"storing,omitzero"`
	// Recount is set only if the window is a single instant.
	Recount *recount `json:"census,omitzero"`
}

type skippedPage struct {
	Page   int           `json:"page"`
	Class  failure.Class `json:"class"`
	Cause  failure.Cause `json:"cause"`
	Reason string        `json:"reason"`
	// InARow counts the pages that have failed since one was last read.
	InARow int `json:"inARow"`
}

// pagesFor returns how many pages so many records fill.
func (p *pager) pagesFor(records int) int { return (records + p.Size - 1) / p.Size }

func (p *pager) lastPage() int { return max(p.pagesFor(p.Total), 1) }

// begin starts a pass over the list.
func (p *pager) begin() {
	p.Page, p.Edges = 1, nil
	if p.Backward {
		p.Page = p.lastPage()
	}
}

// advance chooses the next page after one has been read.
func (p *pager) advance(page connector.Page) error {
	earlier := p.Total
	p.Total = page.Total
	if p.Skipped != nil {
		p.Skipped.InARow = 0
	}
	haveTotals := earlier >= 0 && p.Total >= 0
	switch {
	case haveTotals && p.Total > earlier:
		// The new records may be on any page, so start again.
		p.begin()
		p.Restarts++
		if p.Restarts%restartsPerAttempt == 0 {
			return failure.Transient.Errorf(failure.Service,
				"the window keeps gaining records; if this lasts, raise the stream's delay")
		}
	case p.Backward:
		p.Page = min(p.Page-1, p.lastPage())
	case haveTotals && p.Total < earlier && p.Page > 1:
		// Records were deleted, so unread ones may have shifted onto earlier pages.
		p.Page = max(p.Page-p.pagesFor(earlier-p.Total), 1)
	case page.More:
		p.Page++
	default:
		p.Page = 0
	}
	return nil
}

// skip moves past a page that failed, so that the other pages are still read.
func (p *pager) skip(failed *failure.Error) {
	if p.Skipped == nil {
		p.Skipped = &skippedPage{Page: p.Page, Class: failed.Class, Cause: failed.Cause, Reason: failed.Reason}
	}
	p.Skipped.InARow++
	wasLast := !p.Backward && p.Total >= 0 && p.Page >= p.lastPage()
	switch {
	case wasLast || p.Skipped.InARow >= maxSkipsInARow:
		p.Page = 0
	case p.Backward:
		p.Page--
	default:
		p.Page++
	}
}

// rewind prepares to retry the skipped page, and returns its failure. The page's
// records may shift before the retry, so every page that they could reach is read again.
func (p *pager) rewind() *failure.Error {
	skipped := p.Skipped
	p.Skipped = nil
	if p.Backward && p.Restarts == 0 {
		p.Page = skipped.Page
	} else {
		p.begin()
	}
	return &failure.Error{Class: skipped.Class, Cause: skipped.Cause, Reason: skipped.Reason}
}

// sharedEdges returns those of the current page's times that are also the first or last
// on another page. A platform may order records with equal times differently in each
// request, so paging can miss one where such a group spans two pages.
func (p *pager) sharedEdges(times []rowstore.Millis) (shared []rowstore.Millis) {
	for i, at := range times {
		page, isEdge := p.Edges[at]
		repeated := i > 0 && at == times[i-1]
		if isEdge && page != p.Page && !repeated {
			shared = append(shared, at)
		}
	}
	return shared
}

// addEdges remembers the first and last of the current page's times.
func (p *pager) addEdges(times []rowstore.Millis) {
	if len(times) == 0 {
		return
	}
	if p.Edges == nil {
		p.Edges = map[rowstore.Millis]int{}
	}
	p.Edges[times[0]] = p.Page
	p.Edges[times[len(times)-1]] = p.Page
}
