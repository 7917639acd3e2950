package boltstore

import (
	"cmp"
	"context"
	"strconv"

	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/disk"
	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/format2"
)

// visitItem takes a key and a value as the tables hold them. It must not keep them.
type visitItem = func(key, value []byte) error

// itemSource visits every item of a store once. It may find damage at its very
// end, so nothing is to be trusted until it has returned nil.
type itemSource = func(visitItem) error

// contents is what a backup, or a file of format version 2, holds.
type contents struct {
	format int
	// identity is empty in a backup.
	identity string
	items    itemSource
}

// origin judges the file by the directory that it is in. If that has tables, the
// file has been put over a store that was converted, and used, before.
func (c contents) origin(dir string) Origin {
	switch {
	case c.identity == "":
		return Restored
	case hasTables(dir):
		return RolledBack
	}
	return Original
}

// contents is for a main file that is not a store.
func (m *mainFile) contents(ctx context.Context) (c contents, err error) {
	if m.header.Backup {
		c = contents{format: formatVersion, items: m.backupItems}
	} else {
		c, err = m.format2Contents()
	}
	if err != nil {
		return contents{}, err
	}
	c.items = checked(ctx, m.path, c.items)
	return c, nil
}

// checked makes sure that each item can be decoded, and stops when ctx ends.
func checked(ctx context.Context, path string, items itemSource) itemSource {
	return func(visit visitItem) error {
		return items(func(key, value []byte) error {
			if !isItem(key, value) {
				return disk.Damaged(path, "the item %.80q is malformed", key)
			}
			return cmp.Or(ctx.Err(), visit(key, value))
		})
	}
}

func (m *mainFile) format2Contents() (contents, error) {
	info, err := m.file.Stat()
	if err != nil {
		return contents{}, err
	}
	old, err := format2.Open(m.path, m.file, info.Size())
	if err != nil {
		return contents{}, err
	}
	meta := map[string]string{}
	err = old.Bucket("meta", func(key, value []byte) error {
		meta[string(key)] = string(value)
		return nil
	})
	if err != nil {
		return contents{}, err
	}
	identity, isStore := meta["identity"]
	switch version, err := strconv.Atoi(meta["format"]); {
	case version == formatVersion:
		// That is the notice of a file whose header has been lost.
		return contents{}, disk.Damaged(m.path, "its header is overwritten")
	case err != nil || isStore && !randomName.MatchString(identity):
		return contents{}, disk.Damaged(m.path, "its format version or its identity is malformed")
	case version != 2:
		return contents{}, unknownFormat(m.path, version)
	}

	// Its keys and values are as today's, but for the byte that gives an item's kind.
	items := func(visit visitItem) error {
		withKind := func(kind byte) visitItem {
			return func(key, value []byte) error { return visit(key, append([]byte{kind}, value...)) }
		}
		if err := old.Bucket("counters", withKind(counterKind)); err != nil {
			return err
		}
		if err := old.Bucket("records", withKind(recordKind)); err != nil {
			return err
		}
		return old.Finish()
	}
	return contents{format: 2, identity: identity, items: items}, nil
}
