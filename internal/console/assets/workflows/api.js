import { query, send } from '../api.js';
import { limits, paths, taskPaths } from '../constants.js';

/**
 * A reviver for JSON.parse that keeps a number's own digits where a float would change them: a long id, or 12.50.
 * @param {string} _name @param {unknown} value @param {{source?: string}} [context]
 */
function keepDigits(_name, value, context) {
  const source = context?.source;
  if (typeof value !== 'number' || !source || source === String(value)) return value;
  return /** @type {any} */ (JSON).rawJSON(source);
}

/** @param {string} method @param {string} path @param {object} [body] */
async function call(method, path, body) {
  const response = await send(method, path, body);
  return JSON.parse(await response.text(), keepDigits).data;
}

/** @param {string} path */
const get = (path) => (/** @type {object} */ filter) => call('GET', `${path}?${query(filter)}`);

/** @param {string} path */
const post = (path) => (/** @type {object} */ body) => call('POST', path, body);

/** @param {Workflow} workflow */
export const tasksOf = (workflow) => ({
  /** @type {(filter: object) => Promise<CursorPage<Task>>} */
  page: get(taskPaths[workflow].page),
  /** @type {(choice: {id: string}) => Promise<Task>} */
  get: get(taskPaths[workflow].get),
  retry: post(taskPaths[workflow].retry),
  close: post(taskPaths[workflow].close),
});

export const billing = {
  /** @type {(filter: object) => Promise<CursorPage<BilledOrder>>} */
  orders: get(paths.pageOrders),
  /** @type {(id: object) => Promise<BilledOrderDetail>} */
  order: get(paths.getOrder),
  /** @type {(filter: object) => Promise<CursorPage<FeeDocument>>} */
  documents: get(paths.pageDocuments),
  /** @type {(filter: object) => Promise<CursorPage<Plan>>} */
  plans: get(paths.pagePlans),
};

export const pull = {
  /** @type {(filter: object) => Promise<CursorPage<Shop>>} */
  shops: get(paths.pageShops),
  /** @type {(choice: {shop: string}) => Promise<ShopCounts>} */
  counts: get(paths.shopCounts),
  /** @type {(filter: object) => Promise<CursorPage<PulledOrder>>} */
  orders: get(paths.pagePulledOrders),
  /** @type {(id: object) => Promise<PulledOrder & {data: unknown}>} */
  order: get(paths.getPulledOrder),
  /** @type {(trial: object) => Promise<TrialResult>} */
  test: post(paths.testShop),
  /** @type {(request: object) => Promise<{taskIds: string[]}>} */
  backfill: post(paths.backfill),
};

/**
 * @template T
 * @param {(filter: object) => Promise<CursorPage<T>>} readPage
 */
export async function readAll(readPage) {
  /** @type {T[]} */
  const all = [];
  let cursor = '';
  do {
    const page = await readPage({ cursor, limit: limits.pageSize });
    all.push(...page.list);
    cursor = page.cursor;
  } while (cursor);
  return all;
}
