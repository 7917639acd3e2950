import { html, useState } from '../lib.js';
import { api } from '../api.js';
import { limits, sharedCounterId } from '../constants.js';
import { t } from '../preferences.js';
import { Field } from '../ui/fields.js';
import { useAction, useLoad } from '../ui/hooks.js';
import { Loaded, Problem } from '../ui/problem.js';
import { AuditSummary } from './audit.js';
import { Entries } from './entries.js';
import { Finder } from './finder.js';

const pageSize = 50;

/** @param {Scope} scope */
async function downloadCsv(scope) {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(await api.csv(scope));
  link.download = `${scope.ruleCode}-${scope.resetKey}.csv`;
  link.click();
  // The browser reads the blob after click returns.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** @param {{scope: Scope, voidable: boolean, revision: number, onVoided: () => void}} props */
function PeriodLedger({ scope, voidable, revision, onVoided }) {
  const [cursors, setCursors] = useState(['']);
  const audit = useLoad(() => api.audit(scope), [revision]);
  const entries = useLoad(() => api.ledger({ ...scope, cursor: cursors.at(-1), limit: pageSize }), [cursors, revision]);
  return html`<${Loaded} load=${audit}>${(/** @type {Audit} */ data) => html`<${AuditSummary} audit=${data} />`}<//>
    <${Loaded} load=${entries}>${(/** @type {CursorPage<Entry>} */ { list, cursor }) => html`
      <${Entries} ruleCode=${scope.ruleCode} label=${t('Entries', '台账记录')} entries=${list}
        voidable=${voidable} onVoided=${onVoided} />
      ${(cursor || cursors.length > 1) && html`<div class="row pager">
        <button disabled=${cursors.length === 1} onClick=${() => setCursors(cursors.slice(0, -1))}>
          ${t('Previous', '上一页')}
        </button>
        <button disabled=${!cursor} onClick=${() => entries.pending || setCursors([...cursors, cursor])}>
          ${t('Next', '下一页')}
        </button>
      </div>`}`}<//>`;
}

/** @param {string[]} values @returns {Option[]} */
const distinctOptions = (values) => [...new Set(values)].filter(Boolean).map((value) => [value, value]);

/** @param {{ruleCode: string, rule: Rule | null, query: URLSearchParams}} props */
export function Ledger({ ruleCode, rule, query }) {
  const [chosen, choose] = useState({ resetKey: query.get('resetKey') ?? '', counterId: query.get('counterId') ?? '' });
  const [revision, setRevision] = useState(0);
  const counters = useLoad(() => api.counters({ ruleCode, pageSize: limits.pageSize }), []);
  const download = useAction();
  const changes = { revision, onVoided: () => setRevision(revision + 1) };

  /** @param {Page<Counter>} page */
  function periods({ list, total }) {
    if (!list.length) return html`<p class="empty">${t('No number has been taken yet.', '尚未取过号。')}</p>`;
    const scope = { ruleCode, resetKey: chosen.resetKey || list[0].resetKey, counterId: chosen.counterId };
    const resetKeys = distinctOptions([...list.map(({ resetKey }) => resetKey), scope.resetKey]);
    const inPeriod = list.filter(({ resetKey }) => resetKey === scope.resetKey).map(({ counterId }) => counterId);
    const counterIds = distinctOptions([...inPeriod, scope.counterId].filter((id) => id !== sharedCounterId));
    return html`<div class="row heading baseline">
        <div class="row baseline">
          <${Field} label=${t('Period', '期间')} value=${scope.resetKey} options=${resetKeys}
            onChange=${(/** @type {string} */ resetKey) => choose({ resetKey, counterId: '' })} />
          ${counterIds.length > 0 && html`<${Field} label=${t('Counter', '计数器')} value=${scope.counterId}
            options=${[['', t('All', '全部')], ...counterIds]}
            onChange=${(/** @type {string} */ counterId) => choose({ ...chosen, counterId })} />`}
          ${total > list.length && html`<small>${t('Open older periods from Counters.', '更早的期间请从“计数器”页打开。')}</small>`}
        </div>
        <button disabled=${download.busy} onClick=${() => download.run(() => downloadCsv(scope))}>
          ${t('Download CSV', '下载 CSV')}
        </button>
      </div>
      <${Problem} error=${download.error} />
      <${PeriodLedger} key=${JSON.stringify(scope)} scope=${scope} voidable=${Boolean(rule) && !rule?.allowRepeats}
        ...${changes} />`;
  }

  return html`<${Finder} ruleCode=${ruleCode} rule=${rule} initialCode=${query.get('code') ?? ''} ...${changes} />
    <section class="card stack audit">
      <h2>${t('Audit', '审计')}</h2>
      <${Loaded} load=${counters}>${periods}<//>
    </section>`;
}
