package format2

const (
	branchFlag, leafFlag, freeListFlag = 0x01, 0x02, 0x10
	// A branch's element is its key's offset and length (4 bytes each), and a page's id
	// (8). A leaf's is flags, its key's offset and length, and its value's length (4 each).
	elementBytes = 16
	// maxDepth is far beyond that of any real tree.
	maxDepth = 64
)

func flagsOf(page []byte) uint16 { return order.Uint16(page[8:]) }

func countOf(page []byte) uint64 { return uint64(order.Uint16(page[10:])) }

// account refuses a page that has been seen before, which also rules out a loop.
func (f *File) account(id uint64) error {
	if id >= uint64(len(f.accounted)) || f.accounted[id] {
		return f.damaged("it points to page %d, which is out of range or used twice", id)
	}
	f.accounted[id] = true
	return nil
}

// readPage returns a page with the extra pages that continue it.
func (f *File) readPage(id uint64) ([]byte, error) {
	if err := f.account(id); err != nil {
		return nil, err
	}
	page, offset := make([]byte, f.pageSize), int64(id)*f.pageSize
	if _, err := f.reader.ReadAt(page, offset); err != nil {
		return nil, err
	}
	if order.Uint64(page) != id {
		return nil, f.damaged("page %d has been overwritten", id)
	}
	extra := uint64(order.Uint32(page[12:]))
	if extra == 0 {
		return page, nil
	}
	for next := range extra {
		if err := f.account(id + 1 + next); err != nil {
			return nil, err
		}
	}
	page = make([]byte, int64(1+extra)*f.pageSize)
	_, err := f.reader.ReadAt(page, offset)
	return page, err
}

func (f *File) walk(id uint64, depth int, visit func(key, value []byte) error) error {
	page, err := f.readPage(id)
	if err != nil {
		return err
	}
	return f.walkPage(page, depth, visit)
}

func (f *File) walkPage(page []byte, depth int, visit func(key, value []byte) error) error {
	size := uint64(len(page))
	if size < pageHeadBytes || pageHeadBytes+countOf(page)*elementBytes > size || depth > maxDepth {
		return f.damaged("a page of items is malformed")
	}
	// The items follow the elements with no gap, so a wrong count, offset or length shows.
	next := pageHeadBytes + countOf(page)*elementBytes
	for i := range countOf(page) {
		at := pageHeadBytes + i*elementBytes
		element := page[at:]
		var err error
		switch flagsOf(page) {
		case branchFlag:
			err = f.walk(order.Uint64(element[8:]), depth+1, visit)
		case leafFlag:
			keyStart := at + uint64(order.Uint32(element[4:]))
			valueStart := keyStart + uint64(order.Uint32(element[8:]))
			end := valueStart + uint64(order.Uint32(element[12:]))
			if keyStart != next || end > size {
				return f.damaged("an item on page %d is out of place", order.Uint64(page))
			}
			next = end
			err = visit(page[keyStart:valueStart], page[valueStart:end])
		default:
			err = f.damaged("page %d is of the wrong kind", order.Uint64(page))
		}
		if err != nil {
			return err
		}
	}
	// An empty leaf is all zeros after its head, unless its count has been lost.
	if countOf(page) == 0 && size >= pageHeadBytes+elementBytes && order.Uint64(page[pageHeadBytes:]) != 0 {
		return f.damaged("page %d has lost its count of items", order.Uint64(page))
	}
	return nil
}

func (f *File) readFreeList() error {
	page, err := f.readPage(f.freeList)
	if err != nil {
		return err
	}
	count, ids := countOf(page), page[pageHeadBytes:]
	if count == 0xFFFF { // The true count is too large for the head, and comes first.
		count, ids = order.Uint64(ids), ids[8:]
	}
	if flagsOf(page) != freeListFlag || count > uint64(len(ids)/8) {
		return f.damaged("its list of free pages is malformed")
	}
	for i := range count {
		if err := f.account(order.Uint64(ids[8*i:])); err != nil {
			return err
		}
	}
	return nil
}
