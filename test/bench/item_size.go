package main

import (
	"encoding/json/v2"
	"strings"
)

// item is a DynamoDB item in its wire format. Sizes follow
// https://docs.aws.amazon.com/amazondynamodb/latest/developerguide/CapacityUnitCalculations.html.
type item map[string]attribute

// attribute has the types that the store writes.
type attribute struct {
	S string
	N string
	B []byte
	L []attribute
}

// UnmarshalJSON refuses any other type, which would count as empty.
func (a *attribute) UnmarshalJSON(data []byte) error {
	type fields attribute
	return json.Unmarshal(data, (*fields)(a), json.RejectUnknownMembers(true))
}

func (i item) size() (bytes int) {
	for name, value := range i {
		bytes += len(name) + value.size()
	}
	return bytes
}

func (a attribute) size() int {
	switch {
	case a.N != "":
		significantDigits := len(strings.Trim(a.N, "-0"))
		return (significantDigits+1)/2 + 1
	case a.L != nil:
		bytes := 3
		for _, element := range a.L {
			bytes += 1 + element.size()
		}
		return bytes
	default:
		return len(a.S) + len(a.B)
	}
}
