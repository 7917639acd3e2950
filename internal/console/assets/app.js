import { html, render, useEffect, useLayoutEffect, useState } from './lib.js';
import { api, chooseTenant, keepToken, loadConfig, session, takeTokenFromAddress } from './api.js';
import { applyPreferences, prefer, preferences, t } from './preferences.js';
import { currentRoute, go } from './routes.js';
import { ConfirmLeaving, hasDraft, leftDraft } from './editor/leaving.js';
import { Field, submitting } from './ui/fields.js';
import { useLoad } from './ui/hooks.js';
import { Loaded } from './ui/problem.js';
import { NewRule, Recipes } from './pages/new.js';
import { RulePage } from './pages/rule.js';
import { Rules } from './pages/rules.js';
import { Sections, WorkflowPage, isWorkflow } from './pages/sections.js';

/** @param {{onChange: () => void, onTenant: (tenant: string) => void}} props */
function Header({ onChange, onTenant }) {
  /** @param {keyof typeof preferences} name @param {string} value */
  const choose = (name, value) => () => {
    prefer(name, value);
    onChange();
  };
  const [typed, setTyped] = useState(session.tenant);
  useLayoutEffect(() => setTyped(session.tenant), [session.tenant]);
  const switchTenant = () => {
    setTyped(session.tenant);
    if (typed.trim() !== session.tenant) onTenant(typed.trim());
  };
  // Restore the name when focus leaves the form, so that the field always shows the tenant in use.
  const restoreName = (/** @type {FocusEvent} */ { currentTarget, relatedTarget }) => {
    const form = /** @type {Node} */ (currentTarget);
    if (!form.contains(/** @type {Node | null} */ (relatedTarget))) setTyped(session.tenant);
  };
  // Safari does not focus a clicked button, so the click would count as leaving the form.
  const keepFocus = (/** @type {Event} */ event) => event.preventDefault();
  const dark = preferences.theme === 'dark';
  const otherLanguage = t('zh-CN', 'en');
  return html`<header class="top">
    <a class="brand" href="#/"><img src="/console/icon.svg" alt="" width="28" height="28" />codegen</a>
    <form class="tenant" onSubmit=${submitting(switchTenant)} onfocusout=${restoreName}>
      <label for="tenant">${t('Tenant', '租户')}</label>
      <input id="tenant" value=${typed} placeholder=${t('default', '默认')} pattern="[!-~]*" autocomplete="off"
        onInput=${(/** @type {FieldEvent} */ event) => setTyped(event.currentTarget.value)} />
      ${typed.trim() !== session.tenant && html`
        <button class="primary" onMouseDown=${keepFocus}>${t('Switch', '切换')}</button>`}
    </form>
    <button class="quiet" lang=${otherLanguage} onClick=${choose('language', otherLanguage)}>
      ${t('中文', 'English')}
    </button>
    <button class="quiet" onClick=${choose('theme', dark ? 'light' : 'dark')}>
      ${dark ? t('Light', '浅色') : t('Dark', '深色')}
    </button>
  </header>`;
}

/** @param {{onToken: () => void}} props */
function SignIn({ onToken }) {
  const [token, setToken] = useState('');
  const signIn = () => {
    keepToken(token.trim());
    onToken();
  };
  return html`<form class="card stack sign-in" onSubmit=${submitting(signIn)}>
    <h1>${t('Sign in', '登录')}</h1>
    ${sessionStorage.getItem('token') && html`
      <p class="notice bad" role="alert">${t('That token was refused.', '该令牌无效。')}</p>`}
    <${Field} label=${t('Access token', '访问令牌')} type="password" required pattern="\\s*[!-~]+\\s*"
      value=${token} onChange=${setToken}
      hint=${t('It is kept until you close this tab.', '令牌仅保留到此标签页关闭。')} />
    <button class="primary">${t('Sign in', '登录')}</button>
  </form>`;
}

function CurrentPage() {
  const { page, query } = currentRoute();
  const ruleCode = query.get('rule');
  if (page === 'formats') return html`<${Recipes} />`;
  if (page === 'new') return html`<${NewRule} key=${String(query)} recipe=${query.get('format')} copyOf=${ruleCode} />`;
  if (ruleCode) return html`<${RulePage} key=${ruleCode} ruleCode=${ruleCode} tab=${page} query=${query} />`;
  return html`<${Rules} />`;
}

function Pages() {
  const { page, query } = currentRoute();
  const workflows = useLoad(api.workflows, []);
  return html`<${Sections} available=${workflows.data} page=${page} />
    ${isWorkflow(page)
      ? html`<${WorkflowPage} key=${page} name=${page} workflows=${workflows} query=${query} />`
      : html`<${CurrentPage} />`}`;
}

function App() {
  const [, setRevision] = useState(0);
  const [locked, setLocked] = useState(false);
  const [leaving, setLeaving] = useState(/** @type {{leave: () => void} | undefined} */ (undefined));
  const config = useLoad(loadConfig, []);
  const redraw = () => setRevision((revision) => revision + 1);
  const unlock = () => {
    setLocked(false);
    config.reload();
  };
  /** @param {string} tenant */
  function switchTenant(tenant) {
    const leave = () => {
      chooseTenant(tenant);
      go('#/');
      redraw();
    };
    if (hasDraft()) setLeaving({ leave });
    else leave();
  }
  useEffect(() => {
    addEventListener('hashchange', ({ oldURL, newURL }) => {
      if (takeTokenFromAddress()) unlock();
      else if (leftDraft()) {
        // A hashchange event cannot be cancelled, so restore the old address while the user decides.
        history.replaceState(null, '', oldURL);
        setLeaving({ leave: () => location.replace(newURL.includes('#') ? newURL : '#/') });
        return;
      }
      scrollTo(0, 0);
      redraw();
    });
  }, []);
  session.onUnauthorized = () => setLocked(true);
  document.title = [currentRoute().query.get('rule'), 'codegen'].filter(Boolean).join(' · ');
  const pages = () => html`<${Pages} key=${session.tenant} />`;
  return html`<${Header} onChange=${redraw} onTenant=${switchTenant} />
    ${leaving && html`<${ConfirmLeaving} leave=${leaving.leave} onClose=${() => setLeaving(undefined)} />`}
    <main>${locked
      ? html`<${SignIn} onToken=${unlock} />`
      : !config.pending && html`<${Loaded} load=${config}>${pages}<//>`}</main>`;
}

takeTokenFromAddress();
applyPreferences();
render(html`<${App} />`, /** @type {HTMLElement} */ (document.getElementById('app')));
