package allocator

import (
	"context"
	"crypto/sha256"
	"encoding/json/v2"
	"time"

	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/pkg/codegen/internal/storeclient"
)

// NonceBytes is the length of [Request.Nonce].
const NonceBytes = 16

// Address locates a request record. It can be worked out from the idempotency
// key, and the request's ledger entry holds it.
type Address [14]byte

// AddressOf hashes a key. Keys that differ only in their last two bytes, as
// consecutive document ids do, get addresses with the same first two bytes. In the
// embedded store their records then lie together, and a commit writes fewer pages.
func AddressOf(key []byte) (address Address) {
	stem, whole := sha256.Sum256(key[:max(len(key)-2, 0)]), sha256.Sum256(key)
	copy(address[:2], stem[:])
	copy(address[2:], whole[:])
	return address
}

// Request is the stored record of a request. It binds the request to its
// numbers, and holds all that is needed to print its codes again.
type Request struct {
	// Key is the idempotency key, or empty if the request had none.
	Key string `json:"key,omitzero"`
	// Fingerprint is equal for requests that ask for the same thing.
	Fingerprint []byte `json:"fingerprint"`
	// Nonce tells this record from that of a concurrent request with the same key.
	// It also seeds the random segments.
	Nonce []byte `json:"nonce"`
	// Save is the position of the rule's version in the tenant's log.
	Save int64 `json:"save"`
	// Time is when the request came, and Wall the local time that its codes print,
	// both in milliseconds.
	Time  int64 `json:"time"`
	Wall  int64 `json:"wall"`
	Count int64 `json:"count"`
	// Params holds the fields that the rule prints.
	Params map[string]string `json:"params,omitzero"`

	// By and Reason belong to skipped and imported numbers.
	By     string `json:"by,omitzero"`
	Reason string `json:"reason,omitzero"`

	// Leased holds the numbers, if they came from a block in memory.
	Leased []Span `json:"leased,omitzero"`
	// Otherwise the numbers are those of the request's entry, which lies above Base.
	Base int64 `json:"base,omitzero"`
}

// Address is that of the key or, for a request with none, a random one.
func (r *Request) Address() Address {
	if r.Key == "" {
		return AddressOf(r.Nonce)
	}
	return AddressOf([]byte(r.Key))
}

// WallTime returns [Request.Wall] as a time in UTC.
func (r *Request) WallTime() time.Time { return time.UnixMilli(r.Wall).UTC() }

// StoredRequest keeps the exact bytes, which a conditional delete needs.
type StoredRequest struct {
	Request
	record driver.Record
}

func (r *Request) encode(rule keyspace.Rule) (*StoredRequest, error) {
	address := r.Address()
	value, err := json.Marshal(r)
	return &StoredRequest{*r, driver.Record{Key: rule.Request(address[:]), Value: value}}, err
}

// DecodeRequest reads a record that is stored under a [keyspace.Rule.Request] key.
func DecodeRequest(key driver.Key, value []byte) (*StoredRequest, error) {
	stored := &StoredRequest{record: driver.Record{Key: key, Value: value}}
	if err := json.Unmarshal(value, &stored.Request); err != nil {
		return nil, err
	}
	return stored, nil
}

// ReadRequest returns nil if no record has the address.
func (a *Allocator) ReadRequest(ctx context.Context, rule keyspace.Rule, address Address) (*StoredRequest, error) {
	key := rule.Request(address[:])
	value, err := a.store.Get(ctx, key)
	if value == nil {
		return nil, err
	}
	return DecodeRequest(key, value)
}

// FindRequest returns nil if the idempotency key has no record.
func (a *Allocator) FindRequest(ctx context.Context, rule keyspace.Rule, key string) (*StoredRequest, error) {
	return a.ReadRequest(ctx, rule, AddressOf([]byte(key)))
}

// PutRequest stores a record unless its key has one, and returns the record
// that is stored now.
func (a *Allocator) PutRequest(ctx context.Context, rule keyspace.Rule, r *Request) (*StoredRequest, error) {
	own, err := r.encode(rule)
	if err != nil {
		return nil, err
	}
	earlier, _, err := a.insertRequest(ctx, own)
	if earlier != nil {
		return earlier, nil
	}
	return own, err
}

// insertRequest returns the record that the key had already, if any.
func (a *Allocator) insertRequest(
	ctx context.Context, own *StoredRequest,
) (earlier *StoredRequest, result storeclient.Insertion, err error) {
	result, err = a.store.Insert(ctx, own.record.Key, own.record.Value)
	if result.Existing != nil {
		earlier, err = DecodeRequest(own.record.Key, result.Existing)
	}
	return earlier, result, err
}

// DeleteRequest frees the key of a request that got [ErrNoRoom].
func (a *Allocator) DeleteRequest(ctx context.Context, r *StoredRequest) error {
	return a.store.Delete(ctx, r.record.Key, r.record.Value)
}
