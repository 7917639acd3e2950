// Drives the console that internal/console/browser_test.go serves.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { after, test } from 'node:test';
import { chromium } from 'playwright-core';

export const { CONSOLE_URL: origin, CONSOLE_TOKEN: token } = process.env;
const axeSource = createRequire(import.meta.url)('axe-core').source;

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ['--disable-quic'] });
after(() => browser.close());

/** Runs a test in a signed-in tab of its own. A script error, a policy violation or a foreign request fails it. */
export function scenario(name, tenant, steps) {
  test(name, async () => {
    const context = await browser.newContext({ locale: 'en-GB', viewport: { width: 1280, height: 900 } });
    context.setDefaultTimeout(Number(process.env.CONSOLE_PATIENCE_MS ?? 60_000));
    const page = await context.newPage();
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.stack));
    page.on('console', (message) => /Content Security Policy/i.test(message.text()) && faults.push(message.text()));
    page.on('request', (request) => new URL(request.url()).origin !== origin && faults.push(request.url()));
    try {
      await page.goto(`${origin}/#token=${token}`);
      const tab = controls(page, tenant);
      await tab.see('There are no rules yet.');
      await tab.fill('Tenant', tenant);
      await tab.press('Switch');
      await steps(tab);
    } finally {
      await context.close();
      assert.deepEqual(faults, []);
    }
  });
}

function controls(page, tenant) {
  const visible = (locator) => locator.filter({ visible: true });
  const field = (label) => visible(page.getByLabel(label, { exact: true }));
  return {
    page,
    field,
    fill: (label, value) => field(label).fill(value),
    press: (name) => page.getByRole('button', { name, exact: true }).first().click(),
    follow: (name) => page.getByRole('link', { name }).first().click(),
    see: (text) => visible(page.getByText(text)).first().waitFor(),
    seeCode: (code) => visible(page.locator(`[data-code=${JSON.stringify(code)}]`)).waitFor(),
    open: (route) => page.goto(`${origin}/#/${route}`),
    async call(method, path, body) {
      const headers = { Authorization: `Bearer ${token}`, 'tenant-id': tenant };
      const reply = await (await fetch(origin + path, { method, headers, body: JSON.stringify(body) })).json();
      assert.equal(reply.code, 0, reply.msg);
      return reply.data;
    },
    async checkAccessibility() {
      if (!await page.evaluate(() => 'axe' in window)) await page.evaluate(axeSource);
      const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ['violations'] }));
      const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
      const found = serious.flatMap(({ id, nodes }) => nodes.map((node) => `${page.url()}: ${id}: ${node.html}`));
      assert.deepEqual(found, []);
    },
    async checkNoSidewaysScroll() {
      const fits = await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth);
      assert.ok(fits, `${page.url()} scrolls sideways`);
    },
  };
}
