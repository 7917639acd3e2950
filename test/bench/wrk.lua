-- Posts the body in the first argument. A second argument starts a key, and a third
-- says how it goes on: "consecutive" adds the request's number. "random" replaces
-- the key with 36 characters shaped like a UUID, seeded by that start.
function init(args)
  wrk.method, wrk.body = "POST", args[1]
  wrk.headers["Content-Type"] = "application/json"
  if not args[2] then
    return
  end
  wrk.headers["Idempotency-Key"] = "#"
  local before, after = wrk.format():match("^(.-)#(.*)$")
  local sent, hex = 0, function(digits) return bit.tohex(math.random(0, 2 ^ 31), digits) end
  math.randomseed(tonumber(args[2]))
  request = function()
    sent = sent + 1
    if args[3] == "random" then
      return before .. hex(8) .. "-" .. hex(4) .. "-" .. hex(4) .. "-" .. hex(4) .. "-" .. hex(6) .. hex(6) .. after
    end
    return before .. "order-" .. args[2] .. "-" .. sent .. after
  end
end

function done(summary, latency)
  local e = summary.errors
  local failures = e.connect + e.read + e.write + e.status + e.timeout
  print(string.format("totals: %d %d %d %d", summary.requests, failures, summary.duration, latency:percentile(99)))
end
