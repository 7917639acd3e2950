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
	// mostMet keeps the checkpoint within a row.
	mostMet = 15_000
)

// census proves that all of one instant's records were met, though no order holds
// among them. It repeats the walk until as many were met as the platform counts.
type census struct {
	// Met holds a short hash of each id met since the total last changed.
	Met   map[string]bool `json:"met"`
	Total int             `json:"total"`
	// Passes counts the walks that have ended, and AfterLast those met by then.
	Passes    int `json:"passes"`
	AfterLast int `json:"afterLast"`
	// Nameless counts this pass's records whose id could not be read.
	Nameless int `json:"nameless,omitzero"`
}

// meet counts a page's records.
func (c *census) meet(page connector.Page) {
	// Some of those met have left, and would stand in for ones that were not.
	if page.Total != c.Total || c.Met == nil {
		c.Met, c.Total, c.AfterLast, c.Nameless = map[string]bool{}, page.Total, 0, 0
	}
	for _, record := range page.Records {
		id := record.ID
		if id == "" {
			c.Nameless++
			id = "\x00" + strconv.Itoa(c.Nameless)
		}
		if len(c.Met) < mostMet {
			c.Met[shortHash(id)] = true
		}
	}
}

// hasMet is false where no census is kept.
func (c *census) hasMet(record connector.Record) bool { return c != nil && c.Met[shortHash(record.ID)] }

func shortHash(id string) string {
	sum := sha256.Sum256([]byte(id))
	return base64.RawURLEncoding.EncodeToString(sum[:6])
}

// complete is asked at the end of a pass. With no total to go by, a pass that
// finds nothing new has to do.
func (c *census) complete() bool {
	if c.Total < 0 {
		return len(c.Met) == c.AfterLast
	}
	return len(c.Met) >= c.Total
}

// again begins another pass. Its pages are of another size, in case the order
// of ties follows from the offset.
func (c *census) again(k *walk, pageSize int) error {
	if len(c.Met) >= mostMet {
		return failure.Permanent.Errorf(failure.Service,
			"over %d records share one timestamp, too many to prove that none was missed; each page has been read", mostMet)
	}
	c.Passes, c.AfterLast, c.Nameless = c.Passes+1, len(c.Met), 0
	k.Size = pageSize - c.Passes%max(pageSize/2, 1)
	if k.begin(); c.Passes%passesPerAttempt == 0 {
		return failure.Transient.Errorf(failure.Service,
			"the platform counts %d records with one timestamp, but %d passes showed only %d", c.Total, passesPerAttempt, len(c.Met))
	}
	return nil
}
