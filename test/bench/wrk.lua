-- Posts the body in the first argument. A second argument starts a key, which
-- the request's number completes. If the third is "random", a random number
-- comes between the two.
function init(args)
  wrk.method, wrk.body = "POST", args[1]
  wrk.headers["Content-Type"] = "application/json"
  if not args[2] then
    return
  end
  wrk.headers["Idempotency-Key"] = args[2] .. "#"
  local before, after = wrk.format():match("^(.-)#(.*)$")
  local sent, scattered = 0, args[3] == "random"
  request = function()
    sent = sent + 1
    if scattered then
      return before .. math.random(1e9) .. "-" .. sent .. after
    end
    return before .. sent .. after
  end
end

function done(summary)
  local e = summary.errors
  local failures = e.connect + e.read + e.write + e.status + e.timeout
  print(string.format("totals: %d %d %d", summary.requests, failures, summary.duration))
end
