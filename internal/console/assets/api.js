import { paths, tenantHeader } from './constants.js';

export const session = {
  tenant: '',
  config: /** @type {Config} */ ({ endpoint: location.origin, auth: 'none', tenant: '' }),
  onUnauthorized: () => {},
};

/** The code of an ApiError when no reply came. */
export const unreachable = -1;

export class ApiError extends Error {
  /** @param {number} code @param {string} message @param {any} [data] */
  constructor(code, message, data) {
    super(message);
    this.code = code;
    this.data = data;
  }
}

/** @param {string} token */
export const keepToken = (token) => sessionStorage.setItem('token', token);

/** Moves a token out of the address bar, and reports whether there was one. */
export function takeTokenFromAddress() {
  const token = /^#token=(.+)/.exec(location.hash)?.[1];
  if (!token) return false;
  history.replaceState(null, '', location.pathname);
  keepToken(new URLSearchParams(`token=${token.replaceAll('+', '%2B')}`).get('token') ?? '');
  return true;
}

/** @param {string} tenant */
export function chooseTenant(tenant) {
  session.tenant = tenant;
  sessionStorage.setItem('tenant', tenant);
}

export async function loadConfig() {
  session.tenant = '';
  session.config = await (await send('GET', paths.config)).json();
  session.tenant = sessionStorage.getItem('tenant') ?? session.config.tenant;
  return session.config;
}

/** @param {string} method @param {string} path @param {object} [body] */
export async function send(method, path, body) {
  const token = sessionStorage.getItem('token');
  const headers = {
    ...(body && { 'Content-Type': 'application/json' }),
    ...(token && { Authorization: `Bearer ${token}` }),
    ...(session.tenant && { [tenantHeader]: session.tenant }),
  };
  const request = { method, headers, body: JSON.stringify(body) };
  const response = await fetch(path, { ...request, cache: 'no-store' }).catch((error) => {
    throw new ApiError(unreachable, error.message);
  });
  if (response.ok) return response;
  if (response.status === 401) session.onUnauthorized();
  // An error from a gateway in front of the API has a message but no code.
  const reply = await response.json().catch(() => ({}));
  throw new ApiError(reply.code ?? response.status, reply.msg ?? reply.message ?? response.statusText, reply.data);
}

/** @param {string} method @param {string} path @param {object} [body] */
const call = async (method, path, body) => (await (await send(method, path, body)).json()).data;

/** @param {object} values */
export function query(values) {
  const filled = Object.entries(values).filter(([, value]) => (value ?? '') !== '');
  return new URLSearchParams(filled);
}

export const api = {
  /** @type {(filter: object) => Promise<Page<Rule>>} */
  rules: (filter) => call('GET', `${paths.pageRules}?${query(filter)}`),
  /** @type {(ruleCode: string) => Promise<Rule>} */
  rule: (ruleCode) => call('GET', `${paths.getRule}?${query({ ruleCode })}`),
  /** @type {(rule: Rule) => Promise<Int>} */
  create: (rule) => call('POST', paths.createRule, rule),
  /** @type {(change: Partial<Rule>) => Promise<true>} */
  update: (change) => call('PUT', paths.updateRule, change),
  /** @type {(rule: Rule) => Promise<true>} */
  remove: ({ id }) => call('DELETE', `${paths.deleteRule}?${query({ id })}`),
  /** @type {(rule: Rule) => Promise<(Rule & {deleted: boolean})[]>} */
  history: ({ id }) => call('GET', `${paths.ruleHistory}?${query({ id })}`),
  /** @type {(request: object) => Promise<Preview>} */
  preview: (request) => call('POST', paths.preview, request),
  /** @type {(request: object) => Promise<Batch>} */
  generate: (request) => call('POST', paths.batch, request),
  /** @type {(ruleCode: string, code: string) => Promise<Parsed>} */
  parse: (ruleCode, code) => call('POST', paths.parse, { ruleCode, code }),
  /** @type {(filter: object) => Promise<Page<Counter>>} */
  counters: (filter) => call('GET', `${paths.pageCounters}?${query(filter)}`),
  /** @type {(request: object) => Promise<true>} */
  advance: (request) => call('PUT', paths.advance, request),
  /** @type {(request: object) => Promise<true>} */
  void: (request) => call('POST', paths.void, request),
  /** @type {(filter: object) => Promise<CursorPage<Entry>>} */
  ledger: (filter) => call('GET', `${paths.ledger}?${query(filter)}`),
  /** @type {(scope: Scope) => Promise<Audit>} */
  audit: (scope) => call('GET', `${paths.audit}?${query(scope)}`),
  /** @type {(scope: Scope) => Promise<Blob>} */
  csv: async (scope) => (await send('GET', `${paths.ledgerCsv}?${query(scope)}`)).blob(),
  /** @type {() => Promise<Recipe[]>} */
  recipes: async () => (await send('GET', paths.recipes)).json(),
  /** @type {() => Promise<Workflow[]>} */
  workflows: async () => (await send('GET', paths.workflows)).json(),
};
