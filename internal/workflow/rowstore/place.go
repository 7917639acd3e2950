package rowstore

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"time"
)

// Place says which indexes hold a row, and where. The zero Place is in no index.
type Place struct {
	// Queue names the queue that the row waits in, ordered by Due.
	Queue string
	Due   Millis

	// List names the list that shows the row, ordered by Created.
	List    string
	Created Millis

	// Label is copied to the indexes, so that a caller can filter or count rows without reading them.
	Label string
	// Expires, unless it is zero, lets the table delete the row after that time.
	Expires time.Time
}

// Placed is a row's value that belongs in an index. Its Place is stored in the
// same write as the value, so the two never disagree.
type Placed interface{ Place() Place }

// A rank is an index's sort key: a time, a hash of the row's key that breaks
// ties, and rankEnd. Ranges include both of their bounds, so rankEnd is there to
// let a read resume past a rank: without it a rank sorts just below itself, and
// with a second one just above.
const (
	rankEnd     = "~"
	lowestRank  = "0"
	highestRank = "~"
	timeDigits  = 14
)

// rankFloor sorts below every rank with this time, and above every earlier one.
func rankFloor(at Millis) string { return fmt.Sprintf("%0*d", timeDigits, max(at, 0)) }

// positions returns the row's position in each index that holds it.
func (p Place) positions(key Key) map[Index]Position {
	sum := sha256.Sum256([]byte(key.Partition + "\x00" + key.Sort))
	positions := map[Index]Position{}
	add := func(index Index, name string, at Millis) {
		if name != "" {
			positions[index] = Position{Name: name, Rank: fmt.Sprintf("%s%x%s", rankFloor(at), sum[:8], rankEnd)}
		}
	}
	add(Queues, p.Queue, p.Due)
	add(Lists, p.List, p.Created)
	return positions
}

// justBelow returns a bound that leaves out the entry, and nothing lower.
func (e Entry) justBelow() string { return e.Rank[:len(e.Rank)-len(rankEnd)] }

// justAbove returns a bound that leaves out the entry, and nothing higher.
func (e Entry) justAbove() string { return e.Rank + rankEnd }

// Time is when the entry is due, or was made.
func (e Entry) Time() Millis {
	at, _ := strconv.ParseInt(e.Rank[:timeDigits], 10, 64) // Every rank begins with these digits.
	return Millis(at)
}
