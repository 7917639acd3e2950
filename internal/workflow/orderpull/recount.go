package orderpull

import (
	"crypto/sha256"
	"encoding/base64"
	"strconv"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/connector"
)

const (
	passesPerAttempt = 30
	// maxSeen keeps the checkpoint small enough for a row.
	maxSeen = 15_000
)

// recount makes sure that no record is missed in a window of one instant. All of its
// records have the same time, so the platform may page them in any order. The pages
// are therefore read again and again, until as many distinct ids have been seen as
// the platform's total.
type recount struct {
	// Seen holds a short hash of each id seen since the total last changed.
	Seen  map[string]bool `json:"met"`
	Total int             `json:"total"`
	// Passes counts the finished passes over the pages.
	Passes int `json:"passes"`
	// SeenBefore is how many ids had been seen when this pass began.
	SeenBefore int `json:"afterLast"`
	// WithoutID counts this pass's records whose id could not be read.
	WithoutID int `json:"nameless,omitzero"`
}

// add counts a page's records.
func (r *recount) add(page connector.Page) {
	// If the total has changed, start again. Records that have left the window would
	// otherwise be counted in place of unseen ones.
	if page.Total != r.Total || r.Seen == nil {
		r.Seen, r.Total, r.SeenBefore, r.WithoutID = map[string]bool{}, page.Total, 0, 0
	}
	for _, record := range page.Records {
		id := record.ID
		if id == "" {
			r.WithoutID++
			id = "\x00" + strconv.Itoa(r.WithoutID)
		}
		if len(r.Seen) < maxSeen {
			r.Seen[shortHash(id)] = true
		}
	}
}

// hasSeen is false for a nil recount.
func (r *recount) hasSeen(record connector.Record) bool {
	return r != nil && r.Seen[shortHash(record.ID)]
}

func shortHash(id string) string {
	sum := sha256.Sum256([]byte(id))
	return base64.RawURLEncoding.EncodeToString(sum[:6])
}

// complete reports whether every record has been seen. If the platform gives no total,
// the best evidence is a whole pass that found nothing new.
func (r *recount) complete() bool {
	if r.Total < 0 {
		return len(r.Seen) == r.SeenBefore
	}
	return len(r.Seen) >= r.Total
}

// nextPass starts another pass. It varies the page size, since a platform may order
// ties by the offset, and would then hide the same record every time.
func (r *recount) nextPass(pages *pager, pageSize int) error {
	if len(r.Seen) >= maxSeen {
		return failure.Permanent.Errorf(failure.Service,
			"over %d records share one timestamp, too many to prove that none was missed; each page has been read",
			maxSeen)
	}
	r.Passes++
	r.SeenBefore, r.WithoutID = len(r.Seen), 0
	pages.Size = pageSize - r.Passes%max(pageSize/2, 1)
	pages.begin()
	if r.Passes%passesPerAttempt == 0 {
		return failure.Transient.Errorf(failure.Service,
			"the platform counts %d records with one timestamp, but %d passes showed only %d",
			r.Total, passesPerAttempt, len(r.Seen))
	}
	return nil
}
