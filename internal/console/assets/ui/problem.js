import { html } from '../lib.js';
import { unreachable } from '../api.js';
import { errorCodes } from '../constants.js';
import { t } from '../preferences.js';

/** @param {Failure} error */
function headingOf({ code = 0 }) {
  /** @type {Record<number, string>} */
  const headings = {
    [unreachable]: t('The service did not answer', '无法连接服务'),
    [errorCodes.CODE_RULE_NOT_EXISTS]: t('There is no such rule', '规则不存在'),
    [errorCodes.CODE_RULE_CODE_DUPLICATE]: t('That rule code is taken', '规则编码已被占用'),
    [errorCodes.CODE_GEN_SEQ_EXCEED_MAX]: t('The counter has too few numbers left', '计数器剩余号码不足'),
    [errorCodes.CODE_GEN_LENGTH_EXCEED]: t('The code would be too long', '编号超出长度上限'),
    [errorCodes.CODE_RULE_DISABLED]: t('The rule is disabled', '规则已停用'),
    [errorCodes.CODE_RULE_MAY_REPEAT]: t('This rule could repeat a code', '此规则可能产生重复编号'),
    [errorCodes.CODE_GEN_KEY_REUSED]: t('That key was used for a different request', '该幂等键已用于其他请求'),
    [errorCodes.CODE_RULE_VERSION_CONFLICT]: t('Someone else has changed this', '内容已被他人修改'),
    [errorCodes.CODE_GEN_PERIOD_CLOSED]: t('That period is closed', '该期间已关账'),
    [errorCodes.BAD_REQUEST]: t('Something needs correcting', '填写内容有误'),
    [errorCodes.UNAUTHORIZED]: t('Sign in again', '请重新登录'),
    [errorCodes.FORBIDDEN]: t('You are not allowed to do this', '没有操作权限'),
    [errorCodes.NOT_FOUND]: t('Not found', '未找到'),
    [errorCodes.TOO_LARGE]: t('The request is too large', '请求内容过大'),
    // Only a gateway sends this status, so the API has no code for it.
    429: t('Too many requests: wait a moment', '请求过于频繁，请稍后再试'),
    [errorCodes.CODE_GEN_UNAVAILABLE]: t('The service is unavailable', '服务暂时不可用'),
  };
  return headings[code] ?? t('Something went wrong', '出错了');
}

/** @param {{error?: Failure, children?: Children}} props */
export const Problem = ({ error, children }) => error && html`<div class="notice bad" role="alert">
  <strong>${headingOf(error)}</strong>
  <p lang="en">${error.message}</p>
  ${children}
</div>`;

/**
 * Draws what was loaded, or why it was not.
 * @template T
 * @param {{load: Load<T>, children: (data: T) => Children}} props
 */
export function Loaded({ load, children }) {
  if (load.error) {
    return html`<${Problem} error=${load.error}>
      <button type="button" onClick=${load.reload}>${t('Try again', '重试')}</button>
    <//>`;
  }
  if (load.data === undefined) return html`<p class="empty" aria-busy="true">${t('Loading…', '加载中…')}</p>`;
  return children(load.data);
}
