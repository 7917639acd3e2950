package rulefile

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"regexp"
)

// Record is one object among many, as its file spells it.
type Record struct {
	JSON jsontext.Value
	Line int
}

// ReadRecords takes a JSON array of objects, JSON lines, one object, or an object
// whose only member is an array called list. Unlike [Kind.Read] it builds no
// tree, so it suits a large file.
func ReadRecords(name string, content []byte, list string) (records []Record, _ error) {
	text, err := decodeText(name, content)
	if err != nil {
		return nil, err
	}
	p := newJSONParser(text)
	wrapper := regexp.MustCompile(`^\s*\{\s*"` + regexp.QuoteMeta(list) + `"\s*:\s*\[`)
	for {
		kind, outermost := p.decoder.PeekKind(), p.decoder.StackDepth() == 0
		switch {
		case outermost && wrapper.Match(text[p.decoder.InputOffset():]):
			err = p.skipTokens(3)
		case outermost && kind == '[', kind == ']', kind == '}':
			err = p.skipTokens(1)
		default:
			var record Record
			record, err = p.record()
			if err == nil && kind != '{' {
				return nil, fmt.Errorf("%s:%d: an object is expected here, not %.40s", name, record.Line, record.JSON)
			} else if err == nil {
				records = append(records, record)
			}
		}
		if errors.Is(err, io.EOF) {
			return records, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", name, p.explain(err))
		}
	}
}

func (p *jsonParser) skipTokens(count int) (err error) {
	for ; err == nil && count > 0; count-- {
		_, err = p.decoder.ReadToken()
	}
	return err
}

func (p *jsonParser) record() (Record, error) {
	value, err := p.decoder.ReadValue()
	if err != nil {
		return Record{}, err
	}
	end := p.decoder.InputOffset()
	start := end - int64(len(value))
	return Record{p.text[start:end:end], p.lineAt(start)}, nil
}
