// Serves the dynalite package at argv[1] on a free loopback port, and prints its URL.
const dynalite = require(process.argv[1])

const server = dynalite({ createTableMs: 0, deleteTableMs: 0 })
// dynalite lets any web page in. Browsers send Origin, and SDKs do not.
const [serve] = server.listeners('request')
server.removeAllListeners('request')
server.on('request', (request, response) =>
  request.headers.origin ? response.writeHead(403).end() : serve(request, response))
// Node closes idle connections after 5 s, which races with a client's next call.
server.keepAliveTimeout = 0
server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`))

// The pipe closes however the parent ends, even by SIGKILL.
process.stdin.on('end', () => process.exit()).resume()
