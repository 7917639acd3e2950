import js from '@eslint/js';
import stylistic from '@stylistic/eslint-plugin';
import globals from 'globals';

export default [
  { ignores: ['**/vendor/'] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    plugins: { '@stylistic': stylistic },
    rules: {
      '@stylistic/max-len': ['error', { code: 120 }],
      eqeqeq: 'error',
      'prefer-const': 'error',
      'no-restricted-syntax': ['error', {
        selector: ':matches(Identifier[name=/innerHTML|outerHTML|insertAdjacentHTML/i], '
          + 'TemplateElement[value.raw=/innerHTML/i])',
        message: 'Draw text through html``, which never reads a value as markup.',
      }],
    },
  },
  { files: ['tools/**'], languageOptions: { globals: globals.node } },
];
