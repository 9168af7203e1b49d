import { expect, test } from 'vitest';
import { proxyFromEnvironment } from './proxy.js';

test.each([
  ['https://api.example.com', '', true],
  ['https://api.example.com', '*', false],
  ['https://api.example.com', 'other.org, example.com', false],
  ['https://example.com', '.example.com', true],
  ['https://badexample.com', 'example.com', true],
  ['https://api.example.com:6443', 'example.com:443', true],
  ['https://api.example.com:6443', '*.example.com:6443', false],
  ['https://192.0.2.7', '192.0.2.0/24', false],
  ['https://192.0.2.7', '192.0.2.8', true],
  ['https://[2001:db8::1]', '2001:db8::/32', false],
  ['https://127.0.0.2', '', false],
  ['https://localhost', '', false],
  ['http://api.example.com', '', false],
])('%s with NO_PROXY=%s is proxied: %s', (url, exempt, proxied) => {
  const proxy = proxyFromEnvironment(new URL(url), { https_proxy: 'proxy.example:3128', NO_PROXY: exempt });
  expect(proxy?.href).toBe(proxied ? 'http://proxy.example:3128/' : undefined);
});
