package terminal

import (
	"encoding/json/v2"
	"strings"
	"testing"
)

const hostile = "a\x1b[2J\r\n\t\u009b\u202e\u2028\x7f订单"

func TestTextSpellsOutControls(t *testing.T) {
	if got, want := Text(hostile), `a\x1b[2J\r\n\t\u009b\u202e\u2028\x7f订单`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := Text("\x9b2J"); got != "\uFFFD2J" {
		t.Errorf("a stray byte came through as %q", got)
	}
}

func TestJSONIsHarmlessAndExact(t *testing.T) {
	var out strings.Builder
	if err := WriteJSON(&out, hostile); err != nil {
		t.Fatal(err)
	}
	var back string
	err := json.Unmarshal([]byte(out.String()), &back)
	if err != nil || back != hostile || strings.ContainsFunc(strings.TrimSpace(out.String()), IsControl) {
		t.Errorf("wrote %q, which reads back as %q, %v", out.String(), back, err)
	}
}

func TestTableAlignsChinese(t *testing.T) {
	var table Table
	table.Add("订单", "1")
	table.Add("a\n", "2")
	var out strings.Builder
	if err := table.Flush(&out); err != nil || out.String() != "订单  1\na\\n   2\n" {
		t.Errorf("got %q, %v", out.String(), err)
	}
}
