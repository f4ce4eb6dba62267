import js from '@eslint/js';
import stylistic from '@stylistic/eslint-plugin';
import typescript from 'typescript-eslint';

const nodeGlobals = ['Buffer', 'URL', 'console', 'performance', 'process'];
// For the functions that tests and benchmarks run inside the page.
const pageGlobals = ['document', 'getComputedStyle', 'requestAnimationFrame', 'setTimeout'];

export default typescript.config(
  js.configs.recommended,
  stylistic.configs.customize({ semi: true, braceStyle: '1tbs' }),
  {
    rules: {
      '@stylistic/max-len': ['error', 100],
      '@stylistic/jsx-one-expression-per-line': 'off',
      '@stylistic/max-statements-per-line': ['error', { max: 2 }],
      '@stylistic/multiline-ternary': ['error', 'always-multiline', { ignoreJSX: true }],
    },
  },
  {
    files: ['**/*.js'],
    languageOptions: {
      globals: Object.fromEntries([...nodeGlobals, ...pageGlobals].map(name => [name, 'readonly'])),
    },
  },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [typescript.configs.strict, typescript.configs.stylistic],
    rules: {
      'no-restricted-syntax': ['error', {
        selector: ':matches(Identifier, JSXIdentifier)[name=/(inner|outer|Adjacent)HTML$/i]',
        message: 'Names and source must stay text.',
      }],
    },
  },
);
