package dynamoproxy

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
)

// Fault is what the proxy does to a call.
type Fault string

// The faults.
const (
	None Fault = ""
	// Disconnect lets the call apply, and closes the connection with no reply.
	Disconnect Fault = "disconnect"
	// ServerError lets the call apply, and answers 500.
	ServerError Fault = "server error"
	// Throttle refuses the call without applying it.
	Throttle Fault = "throttle"
	// LateAfterError answers 500 at once, and delivers the call later.
	LateAfterError Fault = "late after an error"
	// LateAfterTimeout stays silent until the caller gives up, and delivers the
	// call later.
	LateAfterTimeout Fault = "late after a timeout"
)

// IsLate reports whether the fault holds its call back.
func (f Fault) IsLate() bool { return f == LateAfterError || f == LateAfterTimeout }

// Fate is a Plan's decision for one call.
type Fate struct {
	Fault Fault
	// Lag is how many further calls overtake a late one once its caller has been
	// failed. Counting calls gives the same races on fast and slow machines.
	Lag int
}

// Plan decides the fate of each call. A Proxy asks it about one call at a time.
type Plan func(Call) Fate

// Mix gives the percentage of calls that meet each fault. Late faults befall
// only writes.
type Mix map[Fault]int

// maxLag is enough calls for a busy counter to be compacted many times.
const maxLag = 2048

// Seeded returns a Plan that deals faults from shuffled decks, so that every
// 100 writes, and every 100 reads, meet exactly the mix. Lags are spread evenly
// over orders of magnitude: some writes race their retry, and some land long
// after it.
func Seeded(seed uint64, mix Mix) Plan {
	random := rand.New(rand.NewPCG(seed, 0))
	var reads, writes []Fault
	return func(call Call) Fate {
		deck := &reads
		if call.IsWrite() {
			deck = &writes
		}
		if len(*deck) == 0 {
			*deck = mix.shuffled(random)
		}
		fault := (*deck)[0]
		*deck = (*deck)[1:]
		switch {
		case !fault.IsLate():
			return Fate{Fault: fault}
		case call.IsWrite():
			return Fate{Fault: fault, Lag: int(math.Pow(maxLag, random.Float64()))}
		default:
			return Fate{}
		}
	}
}

func (m Mix) shuffled(random *rand.Rand) []Fault {
	var deck []Fault
	for _, fault := range slices.Sorted(maps.Keys(m)) {
		deck = append(deck, slices.Repeat([]Fault{fault}, m[fault])...)
	}
	if len(deck) > 100 {
		panic("dynamoproxy: a Mix adds up to more than 100%")
	}
	deck = append(deck, make([]Fault, 100-len(deck))...)
	random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
	return deck
}
