// Package format2 reads the file of format version 2, which is a bbolt database
// with the buckets meta, records and counters.
//
// It does not use bbolt, which trusts the pages that it maps: on a damaged file it
// can crash, loop for ever, or go back one commit in silence. Here every offset is
// checked, both meta pages must be whole, and every page must be accounted for.
// The format has no checksums on items, so a changed value can still pass.
package format2

import (
	"bytes"
	"encoding/binary"
	"hash/fnv"
	"io"

	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/disk"
)

// bbolt writes in the machine's own byte order.
var order = binary.NativeEndian

const (
	magic = 0xED0CDAED
	// A page starts with its id (8 bytes), flags (2), count (2) and extra pages (4).
	pageHeadBytes = 16
	// A meta page then has the magic, version, page size and flags (4 bytes each), and
	// the root page, a sequence, the free list's page, the count of pages, the
	// transaction's id and a checksum (8 each).
	metaBytes = 64
)

// File is read once, by [File.Bucket] for each bucket and then [File.Finish].
type File struct {
	path     string
	reader   io.ReaderAt
	pageSize int64
	freeList uint64
	// accounted has an element for each page.
	accounted []bool
	// buckets holds each bucket's value in the root bucket.
	buckets map[string][]byte
}

type meta struct {
	pageSize                           int64
	root, freeList, pages, transaction uint64
}

// Open checks the meta pages and the file's length. The path is for messages.
func Open(path string, reader io.ReaderAt, size int64) (*File, error) {
	f := &File{path: path, reader: reader, buckets: map[string][]byte{}}
	newest, whole := f.readMeta(0)
	if !whole {
		return nil, f.damaged("it does not start as a store or a backup does")
	}
	second, whole := f.readMeta(newest.pageSize)
	if size < 2*newest.pageSize {
		return nil, f.damaged("it is cut short, at %d bytes", size)
	} else if !whole || second.pageSize != newest.pageSize {
		return nil, f.damaged("its second meta page has a wrong checksum")
	}
	if second.transaction > newest.transaction {
		newest = second
	}
	if newest.pages < 2 || newest.pages > uint64(size/newest.pageSize) {
		return nil, f.damaged("it is cut short, at %d of %d bytes", size, newest.pages*uint64(newest.pageSize))
	}
	f.pageSize, f.freeList, f.accounted = newest.pageSize, newest.freeList, make([]bool, newest.pages)
	f.accounted[0], f.accounted[1] = true, true
	return f, f.walk(newest.root, 0, func(name, value []byte) error {
		f.buckets[string(name)] = value
		return nil
	})
}

func (f *File) readMeta(offset int64) (_ meta, whole bool) {
	data := make([]byte, metaBytes)
	if _, err := f.reader.ReadAt(data, offset+pageHeadBytes); err != nil {
		return meta{}, false
	}
	sum := fnv.New64a()
	sum.Write(data[:metaBytes-8])
	m := meta{
		pageSize: int64(order.Uint32(data[8:])),
		root:     order.Uint64(data[16:]), freeList: order.Uint64(data[32:]),
		pages: order.Uint64(data[40:]), transaction: order.Uint64(data[48:]),
	}
	return m, order.Uint32(data) == magic && order.Uint64(data[56:]) == sum.Sum64() && m.pageSize >= 512
}

func (f *File) damaged(format string, args ...any) error {
	return disk.Damaged(f.path, format, args...)
}

// Bucket visits a bucket's items in order. The visitor may keep the slices.
func (f *File) Bucket(name string, visit func(key, value []byte) error) error {
	// The value is the root page and a sequence. If the page is 0, the bucket's one
	// leaf follows in place.
	const bucketHeadBytes = 16
	value := f.buckets[name]
	if len(value) < bucketHeadBytes {
		return f.damaged("it lacks the bucket %s", name)
	}
	var previous []byte
	inOrder := func(key, value []byte) error {
		if bytes.Compare(key, previous) <= 0 {
			return f.damaged("the keys of the bucket %s are out of order at %.80q", name, key)
		}
		previous = key
		return visit(key, value)
	}
	if root := order.Uint64(value); root != 0 {
		return f.walk(root, 0, inOrder)
	}
	return f.walkPage(value[bucketHeadBytes:], 0, inOrder)
}

// Finish checks that each page was either read once or is free. A page that is
// neither held items which have been lost.
func (f *File) Finish() error {
	if err := f.readFreeList(); err != nil {
		return err
	}
	for id, accounted := range f.accounted {
		if !accounted {
			return f.damaged("nothing leads to its page %d", id)
		}
	}
	return nil
}
