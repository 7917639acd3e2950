import { html, useState } from '../lib.js';
import { api } from '../api.js';
import { limits, sharedCounterId } from '../constants.js';
import { formatCount, t } from '../preferences.js';
import { ruleLink } from '../routes.js';
import { Confirm } from '../ui/confirm.js';
import { Table } from '../ui/display.js';
import { Field, Pager, RequestFields, requestFor } from '../ui/fields.js';
import { typingPause, useLoad } from '../ui/hooks.js';
import { Loaded } from '../ui/problem.js';
import { Chart } from './chart.js';

const pageSize = 20;

/** @typedef {{rule: Rule, onDone: () => void, onClose: () => void}} DialogProps */

/** @param {DialogProps} props */
function Advance({ rule, ...handlers }) {
  const [values, setValues] = useState(/** @type {RequestValues} */ ({}));
  const [next, setNext] = useState(/** @type {Int | undefined} */ (undefined));
  const [reason, setReason] = useState('');
  const counter = { ruleCode: rule.ruleCode, ...requestFor(rule, values) };
  const { data: preview, pending } = useLoad(() => api.preview(counter), [counter], typingPause);
  return html`<${Confirm} ...${handlers} title=${t('Advance a counter', '跳号')} verb=${t('Skip the numbers', '确认跳号')}
    warning=${t('The numbers passed over are never issued, and a counter cannot go back.', '跳过的号码永远不会发出，计数器也无法回退。')}
    action=${() => api.advance({ ...counter, next, reason })}>
    <div class="fields">
      <${RequestFields} rule=${rule} values=${values} onChange=${setValues} required />
      <${Field} label=${t('Next number', '下一个号码')} type="integer" required value=${next} onChange=${setNext}
        hint=${preview && (pending ? '…' : t(`Now at ${preview.code}`, `当前为 ${preview.code}`))} />
    </div>
    <${Field} label=${t('Reason', '原因')} required value=${reason} onChange=${setReason} />
  <//>`;
}

/** @param {DialogProps} props */
function ClosePeriod({ rule: { id, version }, ...handlers }) {
  const [closedThrough, setDay] = useState('');
  return html`<${Confirm} ...${handlers} title=${t('Close a period', '关账')} verb=${t('Close for good', '确认关账')}
    warning=${t('No new code can be dated on or before this day. A closed period cannot be reopened.',
      '此日及之前的单据将无法再取号，关账后不可撤销。')}
    action=${() => api.update({ id, version, closedThrough })}>
    <${Field} label=${t('Closed through', '关账至')} type="date" required value=${closedThrough} onChange=${setDay} />
  <//>`;
}

/** @param {{ruleCode: string, counter: Counter, warnAt: number}} props */
const Row = ({ ruleCode, warnAt, counter: { resetKey, counterId, last, maxValue, usedPercent } }) => html`<tr>
  <td><a href=${ruleLink(ruleCode, 'ledger', { resetKey, counterId })}>${resetKey}</a>
    ${counterId !== sharedCounterId && html`<small>${counterId}</small>`}</td>
  <td class="fullness">
    <progress class=${usedPercent >= warnAt ? 'high' : ''} max="100" value=${usedPercent}
      aria-label=${t('Used', '已用')} />
    ${usedPercent.toFixed(1)}% ${usedPercent >= warnAt && html`
      <span class="badge bad">${t('Running out', '即将用尽')}</span>`}
  </td>
  <td>${formatCount(last)}</td>
  <td>${formatCount(maxValue)}</td>
</tr>`;

/** @param {{ruleCode: string, rule: Rule | null, onRuleChange: () => void}} props */
export function Counters({ ruleCode, rule, onRuleChange }) {
  const [pageNo, setPage] = useState(1);
  const [dialog, setDialog] = useState('');
  const counters = useLoad(() => api.counters({ ruleCode, pageNo, pageSize }), [pageNo]);
  const newest = useLoad(() => api.counters({ ruleCode, pageSize: limits.pageSize }), []);
  // The API stops counting once it has passed this many, so a larger total is only a lower bound.
  const counted = Math.max(limits.countedCounters, pageNo * pageSize);
  const close = () => setDialog('');
  const reload = () => [counters, newest].forEach((load) => load.reload());
  const headings = [t('Period', '期间'), t('Used', '已用'), t('Stands at', '当前值'), t('Ends at', '最大值')];
  return html`${newest.data && html`<${Chart} counters=${newest.data} />`}
    <section class="card stack">
      <div class="row heading">
        <h2>${t('Counters', '计数器')}</h2>
        ${rule && html`<div class="row">
          ${rule.closedThrough && html`<span class="badge">${t('Closed through', '关账至')} ${rule.closedThrough}</span>`}
          <button onClick=${() => setDialog('advance')}>${t('Advance…', '跳号…')}</button>
          <button onClick=${() => setDialog('close')}>${t('Close a period…', '关账…')}</button>
        </div>`}
      </div>
      <${Loaded} load=${counters}>${(/** @type {Page<Counter>} */ { list, total }) => (list.length
        ? html`<${Table} label=${t('Counters', '计数器')} headings=${headings}>
            ${list.map((counter) => html`
              <${Row} ruleCode=${ruleCode} counter=${counter} warnAt=${rule?.warnAt ?? Infinity} />`)}
          <//>
          <${Pager} page=${pageNo} size=${pageSize} total=${total} atLeast=${total > counted} onChange=${setPage} />`
        : html`<p class="empty">${t('A counter appears when its first number is taken.', '首次取号后，计数器会显示在这里。')}</p>`)}<//>
    </section>
    ${dialog === 'advance' && html`<${Advance} rule=${rule} onDone=${reload} onClose=${close} />`}
    ${dialog === 'close' && html`<${ClosePeriod} rule=${rule} onDone=${onRuleChange} onClose=${close} />`}`;
}
