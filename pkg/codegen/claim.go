package codegen

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/v2"
	"time"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

const seedBytes = 16

// claimAddress locates a claim from its idempotency key, and from its entry.
type claimAddress [14]byte

// addressOf starts alike for keys that differ only in their last two bytes, as
// consecutive document ids do. In a file, their claims then share a few pages.
func addressOf(key []byte) (address claimAddress) {
	stem, whole := sha256.Sum256(key[:max(len(key)-2, 0)]), sha256.Sum256(key)
	copy(address[:2], stem[:])
	copy(address[2:], whole[:])
	return address
}

// claim binds a request to its numbers, and holds all that is needed to print
// its codes again.
type claim struct {
	// Key is empty when the request had none.
	Key         string `json:"key,omitzero"`
	Fingerprint []byte `json:"fingerprint"`
	// Nonce tells this claim from a racer's, and seeds its random segments.
	Nonce []byte `json:"nonce"`
	// Save is the position of the rule's version in the tenant's log.
	Save int64 `json:"save"`
	// Time is when the request came, and Wall the reading that dates its codes,
	// both in milliseconds.
	Time  int64 `json:"time"`
	Wall  int64 `json:"wall"`
	Count int64 `json:"count"`
	// Params holds the fields that the rule prints.
	Params Params `json:"params,omitzero"`

	// By and Reason belong to numbers that no request takes.
	By     string `json:"by,omitzero"`
	Reason string `json:"reason,omitzero"`

	// Numbers from a block stand in the claim.
	Leased []span `json:"leased,omitzero"`
	// Others are found by their entry, above Base.
	Base int64 `json:"base,omitzero"`
}

func (s *source) newClaim(o *order) *claim {
	return &claim{
		Key:         o.key,
		Fingerprint: o.fingerprint(),
		Nonce:       s.counter.engine.randomBytes(seedBytes),
		Save:        s.rule.position,
		Time:        o.now.UnixMilli(),
		Wall:        s.wall.UnixMilli(),
		Count:       o.count,
		Params:      s.params,
	}
}

// address is that of the key or, for a request with none, a random one.
func (c *claim) address() claimAddress {
	if c.Key == "" {
		return addressOf(c.Nonce)
	}
	return addressOf([]byte(c.Key))
}

func (c *claim) wall() time.Time { return time.UnixMilli(c.Wall).UTC() }

// ticket is the same for every holder of the claim. A later claim for the same
// key makes the same entry only if it has the same count and rule version.
func (c *claim) ticket(s *source) *ticket {
	e := entry{kind: claimedEntry, count: c.Count, version: int64(s.layout.rule.Version), claim: c.address()}
	if s.rule.leases() {
		e.kind = claimedLeaseEntry
	}
	bookmark := driver.Key{s.rule.name.claimKey(e.claim).Partition, hex.EncodeToString(c.Nonce)}
	// Anyone who repeats the key may send the entry too.
	return &ticket{entry: e.encode(), count: c.Count, base: c.Base, last: s.last, shared: c.Key != "", bookmark: &bookmark}
}

// storedClaim keeps the bytes that a conditional delete needs.
type storedClaim struct {
	claim
	key   driver.Key
	value []byte
}

func (c *claim) encode(rule ruleName) (*storedClaim, error) {
	value, err := json.Marshal(c)
	return &storedClaim{claim: *c, key: rule.claimKey(c.address()), value: value}, err
}

func decodeClaim(key driver.Key, value []byte) (*storedClaim, error) {
	stored := &storedClaim{key: key, value: value}
	return stored, json.Unmarshal(value, &stored.claim)
}

// findClaim returns nil if the key has no claim.
func (e *engine) findClaim(ctx context.Context, rule ruleName, idempotencyKey string) (*storedClaim, error) {
	return e.readClaim(ctx, rule.claimKey(addressOf([]byte(idempotencyKey))))
}

func (e *engine) readClaim(ctx context.Context, key driver.Key) (*storedClaim, error) {
	value, err := e.get(ctx, key)
	if value == nil {
		return nil, err
	}
	return decodeClaim(key, value)
}

// stake stores a claim, and returns the one that stands: a rival's, if the
// insertion names one.
func (e *engine) stake(ctx context.Context, rule ruleName, c *claim) (*storedClaim, insertion, error) {
	stored, err := c.encode(rule)
	if err != nil {
		return nil, insertion{}, err
	}
	return e.stakeEncoded(ctx, stored)
}

func (e *engine) stakeEncoded(ctx context.Context, c *storedClaim) (*storedClaim, insertion, error) {
	result, err := e.insert(ctx, c.key, c.value)
	if result.rival == nil {
		return c, result, err
	}
	rival, err := decodeClaim(c.key, result.rival)
	return rival, result, err
}

// withdraw frees the key of a claim whose ticket can never be applied.
func (e *engine) withdraw(ctx context.Context, c *storedClaim) error {
	return ignoring(driver.ErrConditionFailed, e.retry(ctx, func() error { return e.store.Delete(ctx, c.key, c.value) }))
}
