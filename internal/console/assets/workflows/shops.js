import { html, useState } from '../lib.js';
import { formatCount, formatTime, preferences, t } from '../preferences.js';
import { workflowLink } from '../routes.js';
import { Table } from '../ui/display.js';
import { Pager } from '../ui/fields.js';
import { useLoad } from '../ui/hooks.js';
import { Loaded } from '../ui/problem.js';
import { pull } from './api.js';
import { Refresh } from './parts.js';
import { businessTypeLabels, causeLabels, cursorModeLabels, labelOf } from './words.js';

// Pages are small, because each shop shown makes the API count its orders and tasks.
const pageSize = 5;

/** @type {Record<string, number>} */
const secondsIn = { d: 86_400, h: 3600, m: 60, s: 1, ms: 0.001 };

/** @param {string} duration such as 7d or 1m30s */
const toSeconds = (duration) => [...duration.matchAll(/([\d.]+)(ms|[dhms])/g)]
  .reduce((sum, [, count, unit]) => sum + Number(count) * secondsIn[unit], 0);

/** @param {number} seconds */
function formatLag(seconds) {
  const unit = ['day', 'hour', 'minute'].find((name) => seconds >= 2 * secondsIn[name[0]]) ?? 'second';
  const count = Math.floor(seconds / secondsIn[unit[0]]);
  return count.toLocaleString(preferences.language, { style: 'unit', unit, unitDisplay: 'long' });
}

/**
 * A healthy cursor is behind by its delay plus up to one interval. Allow one more interval, and a minute for the
 * scheduler, before calling it late.
 * @param {Stream} stream @param {number} lag
 */
const isLate = ({ delay, every }, lag) => lag > toSeconds(delay) + 2 * toSeconds(every) + secondsIn.m;

/** @param {{shop: Shop, type: string, readAt: number}} props */
function CursorRow({ shop, type, readAt }) {
  const cursor = shop.cursors[type];
  const lag = cursor?.at ? Math.max(readAt - cursor.at, 0) / 1000 : undefined;
  const late = lag !== undefined && !shop.paused && isLate(shop.streams[type], lag);
  return html`<tr>
    <td>${labelOf(businessTypeLabels(), type)}<small><code>${shop.streams[type].ruleCode}</code></small></td>
    <td>${cursor?.at
      ? html`${formatTime(cursor.at)}<small>${labelOf(cursorModeLabels(), cursor.mode)}</small>`
      : t('Not begun', '尚未开始')}</td>
    <td>${lag !== undefined && html`
      ${formatLag(lag)} ${late && html`<span class="badge warn">${t('Late', '滞后')}</span>`}`}</td>
  </tr>`;
}

/** @param {{label: string, parts: Record<string, number>, words?: import('./words.js').Words}} props */
const Figure = ({ label, parts, words }) => html`<div>
  <dt>${label}</dt>
  <dd>${formatCount(Object.values(parts).reduce((sum, count) => sum + count, 0))}</dd>
  ${words && Object.entries(parts).map(([word, count]) => html`
    <dd><small>${labelOf(words, word)} ${formatCount(count)}</small></dd>`)}
</div>`;

/** @param {{shop: string, readAt: number}} props */
function Counts({ shop, readAt }) {
  const load = useLoad(() => pull.counts({ shop }), [readAt]);
  return html`<${Loaded} load=${load}>${(/** @type {ShopCounts} */ counts) => html`<div class="stack">
    <dl class="totals">
      <${Figure} label=${t('Pulled', '已拉取')} parts=${counts.pulled} words=${businessTypeLabels()} />
      <${Figure} label=${t('Tasks in flight', '进行中任务')} parts=${counts.inFlight} />
      <${Figure} label=${t('Parked tasks', '挂起任务')} parts=${counts.failed} words=${causeLabels()} />
      <${Figure} label=${t('Held shipments', '待回传发货')} parts=${{ held: counts.heldShipments }} />
    </dl>
    ${counts.partial && html`<p class="notice warn">
      ${t('There was too much to count, so a figure is too low.', '数量过多，未能全部统计，部分数字偏低。')}
    </p>`}
  </div>`}<//>`;
}

/** @param {{shop: Shop, readAt: number}} props */
function ShopCard({ shop, readAt }) {
  const links = {
    orders: t('Orders', '订单'),
    tasks: t('Tasks', '任务'),
    backfill: t('Backfill', '补单'),
    test: t('Test', '测试'),
  };
  const subtitle = [shop.name && shop.shop, typeof shop.connector === 'string' && shop.connector];
  return html`<section class="card stack">
    <div class="row heading">
      <div class="row">
        <h2>${shop.name ?? shop.shop}</h2>
        <code class="muted">${subtitle.filter(Boolean).join(' · ')}</code>
        ${shop.paused && html`<span class="badge">${t('Paused', '已暂停')}</span>`}
      </div>
      <div>${Object.entries(links).map(([tab, label]) => html`
        <a class="button quiet" href=${workflowLink('order-pull', tab, { shop: shop.shop })}>${label}</a>`)}</div>
    </div>
    <div class="halves">
      <${Table} label=${shop.shop} headings=${[t('Business type', '业务类型'), t('Cursor', '游标'), t('Behind by', '落后')]}>
        ${Object.keys(shop.streams).sort().map((type) => html`
          <${CursorRow} shop=${shop} type=${type} readAt=${readAt} />`)}
      <//>
      <${Counts} shop=${shop.shop} readAt=${readAt} />
    </div>
  </section>`;
}

/** @param {{shops: Shop[], readAt: number, load: Load<unknown>}} props */
export function Shops({ shops, readAt, load }) {
  const [page, setPage] = useState(1);
  return html`<div class="row heading">
      <p class="muted">${t('As of', '截至')} ${formatTime(readAt)}</p><${Refresh} load=${load} />
    </div>
    ${shops.slice((page - 1) * pageSize, page * pageSize).map((shop) => html`
      <${ShopCard} key=${shop.shop} shop=${shop} readAt=${readAt} />`)}
    <${Pager} page=${page} size=${pageSize} total=${shops.length} onChange=${setPage} />`;
}
