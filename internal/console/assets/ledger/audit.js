import { html } from '../lib.js';
import { sharedCounterId } from '../constants.js';
import { formatCount, t } from '../preferences.js';
import { entryKinds, formatRange } from './entries.js';

const maxGaps = 20;

/** @param {{audit: Audit}} props */
export function AuditSummary({ audit }) {
  const gaps = audit.counters.flatMap(({ counterId, missing }) => (missing ?? [])
    .map((range) => (counterId === sharedCounterId ? formatRange(range) : `${counterId}: ${formatRange(range)}`)));
  /** @type {['issued', 'voided', 'leased', 'skipped', 'unaccounted']} */
  const totals = ['issued', 'voided', 'leased', 'skipped', 'unaccounted'];
  return html`<dl class="totals">${totals.map((kind) => html`
      <div><dt>${entryKinds()[kind]}</dt><dd>${formatCount(audit[kind])}</dd></div>`)}</dl>
    ${BigInt(audit.unaccounted) === 0n
      ? html`<p class="notice good">✓ ${t('Every number is accounted for. Issued includes the voided.',
        '所有号码均有记录。“已发出”包含已作废的号码。')}</p>`
      : html`<div class="notice bad">
          <strong>${t('These numbers have no entry', '以下号码没有记录')}</strong>
          <p>
            ${gaps.slice(0, maxGaps).join('; ')}
            ${gaps.length > maxGaps && t('; the CSV has the rest', '；其余见 CSV')}
          </p>
        </div>`}`;
}
