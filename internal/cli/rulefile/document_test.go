package rulefile

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

var thing = Kind{Noun: "thing", NameField: "name", Typed: `free|list\[\d+\]\.count`}

func asSaved(t *testing.T, text string) [][]byte {
	t.Helper()
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	if err != nil {
		t.Fatal(err)
	}
	return [][]byte{[]byte(text), []byte("\uFEFF" + windows), []byte(wide)}
}

func TestDocumentsKeepTheirDigitsAndOrder(t *testing.T) {
	const want = `{"name":"007","freely":"1.50","list":[{"count":3,"id":"12"}],` +
		`"free":{"z":123456789012345678901234567890,"a":[0.10,"0x1F","010","5",true,"no",null,"2026-07-15"]}}`
	const text = `name: 007
freely: 1.50
list: [{count: 3, id: 12}]
free:
  z: 123456789012345678901234567890
  a: [0.10, 0x1F, 010, "5", True, no, ~, 2026-07-15]
`
	for _, content := range append(asSaved(t, text), asSaved(t, want)...) {
		documents, err := thing.Read("stdin", content)
		if err != nil || len(documents) != 1 || string(documents[0].JSON) != want {
			t.Errorf("%q gave %s, %v", content, documents[0].JSON, err)
		}
	}
}

func TestBadDocumentsAreLocated(t *testing.T) {
	for text, want := range map[string]string{
		"name: a\nfree: {{id}}":       "f:2: free begins with {{",
		"- name: a\n- list: []":       "f:2: name is required",
		"- 5":                         "f:1: each thing must be an object",
		"name: a\nfree: &a [*a, *a]":  "nested too deep",
		"name: a\nfree: 1\nfree: 2\n": "f:3: free is given twice",
	} {
		if _, err := thing.Read("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}

func TestRecordsInEachLayout(t *testing.T) {
	const two = `2:{"a":1.10}3:{"b":2}`
	for text, want := range map[string]string{
		"[\n{\"a\":1.10},\n{\"b\":2}]":                two,
		"\n{\"a\":1.10}\n{\"b\":2}\n":                 two,
		"{ \"orders\": [\n{\"a\":1.10},\n{\"b\":2}]}": two,
		"[]":         "",
		"":           "",
		"[{},\n5]":   "f:2: an object is expected here, not 5",
		"[{},\n{}":   "f: line 2: the JSON is malformed: unexpected EOF",
		"{}\n{\"a\"": "f: line 2: the JSON is malformed: unexpected EOF",
	} {
		for _, content := range asSaved(t, text) {
			records, err := ReadRecords("f", content, "orders")
			var got strings.Builder
			for _, record := range records {
				fmt.Fprintf(&got, "%d:%s", record.Line, record.JSON)
			}
			if err != nil {
				got.WriteString(err.Error())
			}
			if got.String() != want {
				t.Errorf("%q gave %s, want %s", content, &got, want)
			}
		}
	}
}
