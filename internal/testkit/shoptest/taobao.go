package shoptest

import (
	"cmp"
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha256"
	"encoding/json/v2"
	"fmt"
	"hash"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// NewTaobao starts a shop on the Taobao Open Platform. Close it when done.
func NewTaobao(options Options) *Shop {
	return start("taobao", taobao{}, 4_100_000_000_000_000_000, options)
}

type taobao struct{}

type taobaoMethod struct {
	kind Kind
	// required names the parameters that must be sent, with spaces between.
	required string
	serve    func(*Shop, Request) (object, *taobaoError)
}

var taobaoMethods = map[string]taobaoMethod{
	"taobao.trades.sold.get":           {ListCreated, "fields", (*Shop).tradesSold},
	"taobao.trades.sold.increment.get": {ListModified, "fields start_modified end_modified", (*Shop).tradesModified},
	"taobao.refunds.receive.get":       {ListRefunds, "fields", (*Shop).refundsReceived},
	"taobao.trade.fullinfo.get":        {Detail, "fields tid", (*Shop).tradeInFull},
	"taobao.refund.get":                {Detail, "fields refund_id", (*Shop).refundInFull},

	"taobao.logistics.offline.send":       {Ship, "tid out_sid company_code", (*Shop).sendOffline},
	"alibaba.ascp.logistics.offline.send": {Ship, "tid consign_pkgs", (*Shop).sendPackages},
	"taobao.logistics.consign.resend":     {ChangeTracking, "tid out_sid company_code", (*Shop).resend},
	"taobao.logistics.orders.get":         {Tracking, "fields tid", (*Shop).logisticsOrders},

	"taobao.top.auth.token.refresh": {Refresh, "refresh_token", (*Shop).refreshToken},
}

type taobaoError struct {
	Code       int    `json:"code"`
	Message    string `json:"msg"`
	SubCode    string `json:"sub_code,omitempty"`
	SubMessage string `json:"sub_msg,omitempty"`
}

func remoteError(subCode string) *taobaoError {
	return &taobaoError{15, "Remote service error", subCode, buyerInMessage}
}

func invalidParameter(name string) *taobaoError { return remoteError("isv.invalid-parameter:" + name) }

func (e *taobaoError) reply() reply {
	return reply{status: http.StatusOK, body: object{"error_response": e}}
}

func (taobao) authorize(s *Shop) map[string]string {
	return map[string]string{
		"appKey":       "23456789",
		"appSecret":    s.newSecret(),
		"session":      s.newSecret(),
		"refreshToken": s.newSecret(),
	}
}

func (taobao) describe(r *http.Request) Request {
	return Request{
		Kind:    cmp.Or(taobaoMethods[r.Form.Get("method")].kind, Other),
		OrderID: cmp.Or(r.Form.Get("tid"), r.Form.Get("refund_id")),
		Page:    number(r.Form, "page_no", 1), Size: number(r.Form, "page_size", 40),
	}
}

func (taobao) fault(fault Fault) reply {
	switch fault {
	case Throttle:
		limited := taobaoError{Code: 7, Message: "App Call Limited"}
		limited.SubCode = "accesscontrol.limited-by-api-access-count"
		return limited.reply()
	case Fail:
		return remoteError("isp.top-remote-connection-timeout").reply()
	}
	return remoteError("isv.invalid-permission").reply()
}

func (taobao) answer(s *Shop, r *http.Request, request Request) reply {
	if r.URL.Path != "/router/rest" || r.Method != http.MethodPost {
		return reply{status: http.StatusNotFound, body: object{}}
	}
	name := r.Form.Get("method")
	method := taobaoMethods[name]
	if refusal := s.admitToTaobao(method, r.Form); refusal != nil {
		return refusal.reply()
	}
	body, refusal := method.serve(s, request)
	if refusal != nil {
		return refusal.reply()
	}
	body["request_id"] = fmt.Sprintf("%x", s.random.Uint32())
	envelope := strings.ReplaceAll(strings.TrimPrefix(name, "taobao."), ".", "_") + "_response"
	return reply{status: http.StatusOK, body: object{envelope: body}}
}

// admitToTaobao makes the checks that Taobao's gateway makes of every call.
func (s *Shop) admitToTaobao(method taobaoMethod, params url.Values) *taobaoError {
	// The timestamp is checked against the real clock, not Options.Now, since callers sign with that.
	sent, _ := time.ParseInLocation(time.DateTime, params.Get("timestamp"), s.options.Zone)
	switch {
	case method.serve == nil:
		return &taobaoError{Code: 22, Message: "Invalid method"}
	case params.Get("format") != "json":
		return &taobaoError{Code: 23, Message: "Invalid format"}
	case params.Get("app_key") != s.credentials["appKey"]:
		return &taobaoError{Code: 29, Message: "Invalid app Key"}
	case params.Get("sign") != taobaoSignature(params, s.credentials["appSecret"]):
		return &taobaoError{Code: 25, Message: "Invalid signature"}
	case time.Since(sent).Abs() > 10*time.Minute:
		return &taobaoError{Code: 31, Message: "Invalid timestamp"}
	case params.Get("v") != "2.0":
		return &taobaoError{Code: 33, Message: "Invalid version"}
	case method.kind == Refresh:
	case params.Get("session") == "":
		return &taobaoError{Code: 26, Message: "Missing session"}
	case s.expired || params.Get("session") != s.credentials["session"]:
		return &taobaoError{
			Code: 27, Message: "Invalid session", SubCode: "invalid-sessionkey", SubMessage: params.Get("session"),
		}
	}
	for name := range strings.FieldsSeq(method.required) {
		if params.Get(name) == "" {
			return &taobaoError{Code: 40, Message: "Missing required arguments:" + name}
		}
	}
	return nil
}

func taobaoSignature(params url.Values, secret string) string {
	var digest hash.Hash
	var wrapper string
	switch params.Get("sign_method") {
	case "md5":
		digest, wrapper = md5.New(), secret
	case "hmac":
		digest = hmac.New(md5.New, []byte(secret))
	case "hmac-sha256":
		digest = hmac.New(sha256.New, []byte(secret))
	default:
		return "no such sign_method"
	}
	fmt.Fprint(digest, wrapper)
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if name != "sign" && params.Get(name) != "" {
			fmt.Fprint(digest, name, params.Get(name))
		}
	}
	fmt.Fprint(digest, wrapper)
	return fmt.Sprintf("%X", digest.Sum(nil))
}

func (s *Shop) refreshToken(request Request) (object, *taobaoError) {
	if request.Params.Get("refresh_token") != s.credentials["refreshToken"] {
		return nil, invalidParameter("refresh_token")
	}
	s.credentials["session"], s.credentials["refreshToken"], s.expired = s.newSecret(), s.newSecret(), false
	// The platform sends this JSON as a string.
	result, _ := json.Marshal(object{
		"access_token":  s.credentials["session"],
		"refresh_token": s.credentials["refreshToken"],
		"expires_in":    86400,
	})
	return object{"token_result": string(result)}, nil
}
