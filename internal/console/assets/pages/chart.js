import { html } from '../lib.js';
import { formatCount, t } from '../preferences.js';

const maxPeriods = 12;

/**
 * Charts the numbers taken in the newest periods.
 * @param {{counters: Page<Counter>}} props
 */
export function Chart({ counters: { list, total } }) {
  /** @type {Map<string, bigint>} */
  const taken = new Map();
  for (const { resetKey, first, last } of list) {
    taken.set(resetKey, (taken.get(resetKey) ?? 0n) + BigInt(last) - BigInt(first) + 1n);
  }
  // The page may end partway through its oldest period, whose sum would then be too low.
  const periods = [...taken].slice(0, total > list.length ? -1 : undefined).slice(0, maxPeriods);
  if (!periods.length) return null;
  const tallest = Math.max(1, ...periods.map(([, count]) => Number(count)));
  return html`<section class="card stack">
    <h2>${t('Numbers taken in each period', '各期间用号量')}</h2>
    <ol class="chart" tabindex="0">${periods.map(([period, count]) => html`<li key=${period}>
      <strong>${formatCount(String(count))}</strong>
      <span class="bar" style=${{ height: `${(Number(count) / tallest) * 8}rem` }}></span>
      <small>${period}</small>
    </li>`)}</ol>
  </section>`;
}
