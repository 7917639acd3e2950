import { html } from '../lib.js';
import { t } from '../preferences.js';
import { useLoad } from '../ui/hooks.js';
import { Loaded } from '../ui/problem.js';

/** @type {Record<Workflow, {title: () => string, setting: string, load: () => Promise<{Page: Function}>}>} */
const sections = {
  billing: {
    title: () => t('Billing', '计费'),
    setting: 'billing',
    load: () => import('../workflows/billing.js'),
  },
  'order-pull': {
    title: () => t('Order pull', '订单拉取'),
    setting: 'orderPull',
    load: () => import('../workflows/pull.js'),
  },
};

/** @param {string} page */
export const isWorkflow = (page) => Object.hasOwn(sections, page);

/** @param {{available?: Workflow[], page: string}} props */
export function Sections({ available = [], page }) {
  const current = isWorkflow(page) ? page : '';
  const links = [['', t('Rules', '编号规则')], ...available.map((name) => [name, sections[name].title()])];
  return available.length > 0 && html`<nav class="row sections" aria-label=${t('Sections', '功能')}>
    ${links.map(([name, title]) => html`
      <a class="button quiet" href="#/${name}" aria-current=${name === current ? 'true' : undefined}>${title}</a>`)}
  </nav>`;
}

/** @param {{name: Workflow, query: URLSearchParams}} props */
function LazyPage({ name, query }) {
  const script = useLoad(sections[name].load, []);
  return html`<${Loaded} load=${script}>${(/** @type {{Page: Function}} */ { Page }) => html`
    <${Page} query=${query} />`}<//>`;
}

/** @param {{name: Workflow, workflows: Load<Workflow[]>, query: URLSearchParams}} props */
export const WorkflowPage = ({ name, workflows, query }) => html`<div class="stack workflow">
  <h1>${sections[name].title()}</h1>
  <${Loaded} load=${workflows}>${(/** @type {Workflow[]} */ available) => (available.includes(name)
    ? html`<${LazyPage} name=${name} query=${query} />`
    : html`<div class="card empty">
        <p>${t('This workflow does not answer: it is off, out of reach, or closed to you.',
          '此工作流没有响应：未开启、无法连接，或没有访问权限。')}</p>
        <p>
          ${t('It runs on a stack deployed with',
            '它只在带此参数部署的堆栈上运行：')} <code>-c ${sections[name].setting}=true</code>
        </p>
        <p><button onClick=${workflows.reload}>${t('Try again', '重试')}</button></p>
      </div>`)}<//>
</div>`;
