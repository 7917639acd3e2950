import { html, useState } from '../lib.js';
import { formatCount, t } from '../preferences.js';
import { workflowLink } from '../routes.js';
import { Field, submitting } from '../ui/fields.js';
import { useAction } from '../ui/hooks.js';
import { Problem } from '../ui/problem.js';
import { pull } from './api.js';
import { useValues } from './parts.js';
import { ShopFields, oneType } from './shop-fields.js';

const shownTasks = 10;

/** An empty form. Its key is kept until a request succeeds, so that a retry after a lost reply queues nothing twice. */
const blank = () => ({ from: '', to: '', ids: '', key: crypto.randomUUID() });

/** @param {string} local */
const toMilliseconds = (local) => (local ? new Date(local).getTime() : undefined);

/** @param {{taskIds: string[]}} props */
const Queued = ({ taskIds }) => html`<div class="notice good stack" role="status">
  <strong>${t(`Tasks queued: ${formatCount(taskIds.length)}`, `已加入 ${formatCount(taskIds.length)} 个任务`)}</strong>
  <ul>${taskIds.slice(0, shownTasks).map((id) => html`
    <li><a href=${workflowLink('order-pull', 'tasks', { id })}>${id}</a></li>`)}</ul>
</div>`;

/** @param {{shops: Shop[], first: string}} props */
export function Backfill({ shops, first }) {
  const { values, setValues, bind } = useValues({ shop: first, type: '', by: 'modified', ...blank() });
  const [taskIds, setTaskIds] = useState(/** @type {string[] | undefined} */ (undefined));
  const { run, busy, error } = useAction();
  const { by, from, to, ids, key } = values;
  const byId = by === 'id';
  const choice = byId ? { ...values, shop: values.shop || first } : values;
  const queue = () => run(async () => {
    setTaskIds(undefined);
    const wanted = byId
      ? { type: oneType(shops, choice), orderIds: ids.split(/[\s,，]+/).filter(Boolean) }
      : { type: choice.type, by, from: toMilliseconds(from), to: toMilliseconds(to) };
    setTaskIds((await pull.backfill({ shop: choice.shop, key, ...wanted })).taskIds);
    setValues((latest) => ({ ...latest, ...blank() }));
  });
  return html`<form class="card stack" onSubmit=${submitting(queue)}>
    <p class="muted">${t('Pulls orders and passes them on again. No cursor moves, and no order gets a second number.',
      '重新拉取并推送订单。游标不会移动，订单也不会重复取号。')}</p>
    <div class="fields">
      <${ShopFields} shops=${shops} values=${choice} onChange=${setValues} allShops=${!byId} allTypes=${!byId} />
      <${Field} label=${t('Choose by', '补单方式')} ...${bind('by')} options=${[
        ['modified', t('Time of change', '按更新时间')],
        ['created', t('Time of creation', '按创建时间')],
        ['id', t('Platform id', '按平台单号')],
      ]} />
    </div>
    ${byId
      ? html`<${Field} label=${t('Platform ids', '平台单号')} required ...${bind('ids')}
          hint=${t('With spaces or commas between them', '用空格或逗号分隔')} />`
      : html`<div class="halves">
          <${Field} label=${t('From', '开始时间')} type="datetime-local" required ...${bind('from')}
            hint=${t('In your time zone', '按本机时区')} />
          <${Field} label=${t('Until', '结束时间')} type="datetime-local" ...${bind('to')}
            hint=${t('Blank means now', '留空表示现在')} />
        </div>`}
    <div class="row"><button class="primary" disabled=${busy}>${t('Queue the backfill', '开始补单')}</button></div>
    <${Problem} error=${error} />
    ${taskIds && html`<${Queued} taskIds=${taskIds} />`}
  </form>`;
}
