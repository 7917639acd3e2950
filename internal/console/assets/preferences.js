const defaults = {
  language: navigator.language.startsWith('zh') ? 'zh-CN' : 'en',
  theme: matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light',
};

export const preferences = {
  language: localStorage.getItem('language') ?? defaults.language,
  theme: localStorage.getItem('theme') ?? defaults.theme,
};

export function applyPreferences() {
  document.documentElement.lang = preferences.language;
  document.documentElement.dataset.theme = preferences.theme;
}

/** @param {keyof typeof preferences} name @param {string} value */
export function prefer(name, value) {
  preferences[name] = value;
  localStorage.setItem(name, value);
  applyPreferences();
}

/**
 * Picks the reader's language. Both texts are arguments, so that the type check finds a missing translation.
 * @param {string} english @param {string} chinese
 */
export const t = (english, chinese) => (preferences.language === 'zh-CN' ? chinese : english);

/** @param {Int} number */
export const formatCount = (number) => BigInt(number).toLocaleString(preferences.language);

/** @param {Int} [milliseconds] */
export const formatTime = (milliseconds) => (milliseconds
  ? new Date(Number(milliseconds)).toLocaleString(preferences.language, { dateStyle: 'medium', timeStyle: 'short' })
  : '');
