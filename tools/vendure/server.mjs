// Serves an empty Vendure on a free loopback port, and prints its URL.
import { bootstrap, dummyPaymentHandler } from '@vendure/core';

// Exit with the parent. Its end of stdin closes even when it is killed by SIGKILL.
process.stdin.on('end', () => process.exit()).resume();

let turn = Promise.resolve();

/**
 * Runs requests one at a time. sql.js has one connection, so concurrent requests would share a transaction.
 * @param {unknown} _request
 * @param {{ end(...parts: unknown[]): unknown }} response
 * @param {() => void} next
 */
function oneAtATime(_request, response, next) {
  turn = turn.then(() => new Promise((done) => {
    // Wait for end(), not the "close" event: Vendure keeps working after a caller disconnects.
    const end = response.end.bind(response);
    response.end = (...parts) => {
      done();
      return end(...parts);
    };
    next();
  }));
}

const ignore = () => {};

const app = await bootstrap({
  apiOptions: {
    hostname: '127.0.0.1',
    port: 0,
    cors: false,
    middleware: ['admin-api', 'shop-api'].map((route) => ({ route, handler: oneAtATime })),
  },
  authOptions: {
    tokenMethod: 'bearer',
    superadminCredentials: { identifier: process.env.SUPERADMIN_USERNAME, password: process.env.SUPERADMIN_PASSWORD },
  },
  // Tests need a field that can still be edited after an order is paid.
  customFields: { Order: [{ name: 'remark', type: 'string' }] },
  dbConnectionOptions: { type: 'sqljs', synchronize: true },
  paymentOptions: { paymentMethodHandlers: [dummyPaymentHandler] },
  logger: { error: console.error, warn: ignore, info: ignore, verbose: ignore, debug: ignore },
});

// Node closes idle connections after 5 s, which races with a client's next call.
app.getHttpServer().keepAliveTimeout = 0;
console.log(await app.getUrl());
