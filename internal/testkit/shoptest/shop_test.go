package shoptest

import (
	"io"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

var noon = time.Date(2026, 3, 1, 4, 0, 0, 0, time.UTC)

func atNoon() time.Time { return noon }

func read(t *testing.T, response *http.Response, err error) gjson.Result {
	t.Helper()
	if err != nil {
		t.Error(err)
		return gjson.Result{}
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return gjson.ParseBytes(body)
}

func callTaobao(t *testing.T, s *Shop, query string) gjson.Result {
	t.Helper()
	credentials := s.Credentials()
	// Of two values for a name, the first counts.
	params, _ := url.ParseQuery(query + "&v=2.0&format=json&sign_method=md5&fields=tid" +
		"&app_key=" + credentials["appKey"] + "&session=" + credentials["session"])
	params.Add("timestamp", time.Now().In(s.options.Zone).Format(time.DateTime))
	params.Add("sign", taobaoSignature(params, credentials["appSecret"]))
	response, err := http.PostForm(s.URL+"/router/rest", params)
	return read(t, response, err)
}

func TestTaobaoKeepsItsContract(t *testing.T) {
	s := NewTaobao(Options{Now: atNoon})
	defer s.Close()
	s.Place(Order{ID: "1"})
	s.Place(Order{ID: "2", Type: "eticket"})
	s.Place(Order{ID: "3", Created: noon.Add(time.Second)})
	s.Place(Order{ID: "4", Created: noon.AddDate(0, -4, 0)})
	const (
		sold     = "method=taobao.trades.sold.get"
		modified = "method=taobao.trades.sold.increment.get&start_modified=2026-03-01 12:00:00"
	)
	for _, test := range [][3]string{
		{sold, "*.trades.trade.#.tid", "[3,1]"},
		{sold + "&type=eticket", "*.trades.trade", `[{"tid":2}]`},
		{sold + "&use_has_next=true", "[*.total_results,*.has_next]", "[false]"},
		{sold + "&page_no=2", "[*.trades,*.total_results]", "[2]"},
		{sold + "&page_size=101", "error_response.code", "41"},
		{sold + "&sign=0", "error_response.code", "25"},
		{sold + "&session=old", "error_response.code", "27"},
		{sold + "&timestamp=" + time.Now().UTC().Format(time.DateTime), "error_response.code", "31"},
		{modified + "&end_modified=2026-03-01 12:00:01", "*.trades.trade.#.tid", "[3,1]"},
		{modified + "&end_modified=2026-03-02 12:00:01", "error_response.code", "15"},
		{modified, "error_response.code", "40"},
	} {
		if got := callTaobao(t, s, test[0]); got.Get(test[1]).Raw != test[2] {
			t.Errorf("%s: got %s, want %s at %s", test[0], got.Raw, test[2], test[1])
		}
	}
}

func TestWooCommerceKeepsItsContract(t *testing.T) {
	s := NewWooCommerce(Options{})
	defer s.Close()
	for i := range 3 {
		s.Place(Order{ID: strconv.Itoa(i + 1), Created: noon.Add(time.Duration(i) * time.Second)})
	}
	s.Edit("1", noon.Add(time.Minute), nil)
	for query, want := range map[string]string{
		"":                           "[3,2,1]",
		"orderby=modified&order=asc": "[2,3,1]",
		"after=2026-03-01T12:00:00&before=2026-03-01T12:00:02":  "[2]",
		"modified_after=2026-03-01T04:00:01&dates_are_gmt=true": "[3,1]",
		"after=2026-03-01T04:00:00Z&dates_are_gmt=true":         "[]",
		"per_page=101": "",
	} {
		address, _ := url.Parse(s.URL + wooOrdersPath + "?" + query)
		address.User = url.UserPassword(s.Credentials()["consumerKey"], s.Credentials()["consumerSecret"])
		response, err := http.Get(address.String())
		if got := read(t, response, err); got.Get("#.id").Raw != want {
			t.Errorf("%s: got %s, want %s", query, got.Raw, want)
		}
	}
}

func TestTiesAreShuffledOnEachRequest(t *testing.T) {
	s := NewTaobao(Options{Now: atNoon, ShuffleTies: true, Seed: 1})
	defer s.Close()
	for range 4 {
		s.Place(Order{})
	}
	oldest := s.Place(Order{Created: noon.Add(-time.Second), Type: "fixed"})
	seen := map[string]bool{}
	for range 40 {
		page := callTaobao(t, s, "method=taobao.trades.sold.get&page_size=1&page_no=4")
		seen[page.Get("*.trades.trade.0.tid").Raw] = true
	}
	if len(seen) != 4 || seen[oldest.ID] {
		t.Errorf("the fourth place held %v, want each of the four ties", seen)
	}
}

func TestRequestsInFlightAreCountedByOrder(t *testing.T) {
	s := NewTaobao(Options{})
	defer s.Close()
	var arrived, callers sync.WaitGroup
	arrived.Add(3)
	s.SetHook(func(Request) Fault {
		arrived.Done()
		arrived.Wait()
		return NoFault
	})
	for _, id := range []string{"1", "1", "2"} {
		callers.Go(func() { callTaobao(t, s, "method=taobao.logistics.orders.get&tid="+id) })
	}
	callers.Wait()
	if s.MostInFlight("1") != 2 || s.MostInFlight("2") != 1 || s.Calls(Tracking) != 3 || s.Calls(Ship) != 0 {
		t.Errorf("got %d and %d at once, of %d calls", s.MostInFlight("1"), s.MostInFlight("2"), s.Calls())
	}
}
