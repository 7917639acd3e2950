import { html, useState } from '../lib.js';
import { formatTime, t } from '../preferences.js';
import { Confirm } from '../ui/confirm.js';
import { Field } from '../ui/fields.js';
import { useAction } from '../ui/hooks.js';
import { Problem } from '../ui/problem.js';
import { tasksOf } from './api.js';
import { PagedTable, usePages, useValues } from './parts.js';
import { Badge, causeLabels, labelOf, optionsOf, orAll, taskStateLabels } from './words.js';

/** @param {{error: TaskError}} props */
const Reason = ({ error }) => html`<span lang="en">${error.reason}</span>
  <small>${labelOf(causeLabels(), error.cause)} · ${formatTime(error.time)}</small>`;

/** @param {{task: Task, onRetry: () => void, onClose: () => void}} props */
function Row({ task, onRetry, onClose }) {
  const [last, ...earlier] = task.errors.toReversed();
  return html`<tr>
    <td class="details"><code>${task.id}</code><small>${formatTime(task.updateTime)}</small></td>
    <td><${Badge} words=${taskStateLabels()} word=${task.state} />
      ${task.state === 'pending' && html`<small>${t('Due', '计划于')} ${formatTime(task.dueTime)}</small>`}</td>
    <td class="details">
      ${task.remark && html`<p>${task.remark}<small>${task.updater}</small></p>`}
      ${last && html`<${Reason} error=${last} />`}
      ${earlier.length > 0 && html`<details>
        <summary>${t(`${earlier.length} earlier`, `更早的 ${earlier.length} 次`)}</summary>
        <ol>${earlier.map((error) => html`<li><${Reason} error=${error} /></li>`)}</ol>
      </details>`}
    </td>
    <td class="actions">
      ${(task.state === 'parked' || task.state === 'closed') && html`
        <button class="quiet" onClick=${onRetry}>${t('Retry', '重试')}</button>`}
      ${task.state === 'parked' && html`<button class="quiet" onClick=${onClose}>${t('Close…', '关闭…')}</button>`}
    </td>
  </tr>`;
}

/** @param {{workflow: Workflow, id: string, onDone: () => void, onClose: () => void}} props */
function CloseTask({ workflow, id, ...handlers }) {
  const [reason, setReason] = useState('');
  return html`<${Confirm} ...${handlers} title=${t(`Close ${id}?`, `关闭 ${id}？`)} verb=${t('Close the task', '关闭任务')}
    warning=${t('Its work stays undone, unless someone retries it. Any number that it has taken is kept.',
      '除非再次重试，此任务将不再执行。已取得的编号会保留。')}
    action=${() => tasksOf(workflow).close({ id, reason: reason.trim() })}>
    <${Field} label=${t('Reason', '原因')} required value=${reason} onChange=${setReason} />
  <//>`;
}

/**
 * A workflow's tasks, or the one that the address names.
 * @param {{workflow: Workflow, query: URLSearchParams, shops?: Option[]}} props
 */
export function Tasks({ workflow, query, shops }) {
  const tasks = tasksOf(workflow);
  const only = query.get('id');
  const { values, bind } = useValues({ state: 'parked', group: query.get('shop') ?? '' });
  const readPage = only ? async () => ({ list: [await tasks.get({ id: only })], cursor: '' }) : tasks.page;
  const pages = usePages(readPage, values);
  const [closing, setClosing] = useState('');
  const [retried, setRetried] = useState('');
  const retrying = useAction();
  /** @param {string} id */
  const retry = (id) => retrying.run(async () => {
    setRetried('');
    await tasks.retry({ id }).finally(pages.reload);
    setRetried(id);
  });
  /** @param {Task} task */
  const row = (task) => html`
    <${Row} key=${task.id} task=${task} onRetry=${() => retry(task.id)} onClose=${() => setClosing(task.id)} />`;
  const headings = [t('Task', '任务'), t('State', '状态'), t('Details', '详情'), ''];
  return html`<section class="card stack tasks">
    <${Problem} error=${retrying.error} />
    ${retried && html`
      <p class="notice good" role="status">${t(`${retried} is queued again.`, `${retried} 已重新排队。`)}</p>`}
    <${PagedTable} pages=${pages} label=${t('Tasks', '任务')} headings=${headings} row=${row}>
      ${!only && html`<${Field} label=${t('State', '状态')} ...${bind('state')}
        options=${orAll(optionsOf(taskStateLabels(), ['parked', 'pending', 'done', 'closed']))} />`}
      ${!only && shops && html`<${Field} label=${t('Shop', '店铺')} ...${bind('group')} options=${orAll(shops)} />`}
    <//>
    ${closing && html`
      <${CloseTask} workflow=${workflow} id=${closing} onDone=${pages.reload} onClose=${() => setClosing('')} />`}
  </section>`;
}
