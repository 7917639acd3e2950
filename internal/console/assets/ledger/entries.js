import { html, useState } from '../lib.js';
import { api } from '../api.js';
import { sharedCounterId } from '../constants.js';
import { formatCount, formatTime, t } from '../preferences.js';
import { Confirm } from '../ui/confirm.js';
import { Table } from '../ui/display.js';
import { Field } from '../ui/fields.js';

/** @returns {Record<LedgerKind | 'voided', string>} */
export const entryKinds = () => ({
  issued: t('Issued', '已发出'),
  voided: t('Voided', '已作废'),
  leased: t('Leased', '已领号段'),
  skipped: t('Skipped', '已跳过'),
  imported: t('Imported', '已导入'),
  unaccounted: t('Unaccounted', '去向不明'),
});

/** @type {Partial<Record<LedgerKind | 'voided', string>>} */
const tones = { issued: 'good', voided: 'bad', unaccounted: 'bad' };

/** @param {{first: Int, last: Int}} range */
export function formatRange({ first, last }) {
  return first === last ? formatCount(first) : `${formatCount(first)}–${formatCount(last)}`;
}

/** @param {{ruleCode: string, code: string, onDone: () => void, onClose: () => void}} props */
function Void({ ruleCode, code, ...handlers }) {
  const [reason, setReason] = useState('');
  return html`<${Confirm} ...${handlers} title=${t(`Void ${code}?`, `作废 ${code}？`)} verb=${t('Void for good', '确认作废')}
    warning=${t(
      'The ledger will record that this code is not in use. It is never issued again, and this cannot be undone.',
      '台账将记录此编号不再使用。该号码不会再次发出，作废后不可撤销。',
    )}
    action=${() => api.void({ ruleCode, code, reason })}>
    <${Field} label=${t('Reason', '原因')} required value=${reason} onChange=${setReason} />
  <//>`;
}

/** @param {{entry: Entry, onVoid?: () => void}} props */
function Row({ entry, onVoid }) {
  const kind = entry.voided ? 'voided' : entry.kind;
  const { reason, by } = entry.voided ?? entry;
  return html`<tr>
    <td>${formatRange(entry)}${entry.counterId !== sharedCounterId && html`<small>${entry.counterId}</small>`}</td>
    <td><code>${entry.code}</code></td>
    <td><span class="badge ${tones[kind] ?? ''}">${entryKinds()[kind]}</span></td>
    <td class="muted">${formatTime(entry.time)}</td>
    <td class="details">
      ${reason && html`${reason}<small>${[by, formatTime(entry.voided?.time)].filter(Boolean).join(' · ')}</small>`}
      <small>${entry.idempotencyKey}</small>
    </td>
    <td class="actions">
      ${kind === 'issued' && onVoid && html`<button class="quiet" onClick=${onVoid}>${t('Void…', '作废…')}</button>`}
    </td>
  </tr>`;
}

/**
 * A table of ledger entries. A void request names a code, so set voidable only where a code identifies its entry.
 * @param {{ruleCode: string, label: string, entries: Entry[], voidable: boolean, onVoided: () => void}} props
 */
export function Entries({ ruleCode, label, entries, voidable, onVoided }) {
  const [code, setCode] = useState(/** @type {string | undefined} */ (undefined));
  const headings = [t('Number', '号码'), t('Code', '编号'), t('State', '状态'), t('Time', '时间'), t('Details', '详情'), ''];
  return html`<${Table} label=${label} headings=${headings}>
      ${entries.map((entry) => html`
        <${Row} entry=${entry} onVoid=${voidable ? () => setCode(entry.code) : undefined} />`)}
    <//>
    ${code && html`
      <${Void} ruleCode=${ruleCode} code=${code} onDone=${onVoided} onClose=${() => setCode(undefined)} />`}`;
}
