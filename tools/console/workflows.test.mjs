import assert from 'node:assert/strict';
import { scenario } from './browser.mjs';

const markup = '<img src=x onerror=alert(1)>';
const rows = (page, count) => page
  .waitForFunction((wanted) => document.querySelectorAll('tbody tr').length === wanted, count);
const openTab = (page, name) => page.locator('.tabs').getByRole('link', { name }).click();

scenario('orders are paged and opened, and parked tasks retried and closed', 'clerk', async (tab) => {
  const { page, field, fill, press, follow, see, call, checkAccessibility } = tab;
  await page.getByRole('link', { name: 'Billing' }).waitFor();
  const fetched = await page.evaluate(() => performance.getEntriesByType('resource').map(({ name }) => name));
  assert.deepEqual(fetched.filter((name) => name.includes('/workflows/')), []);
  await follow('Billing');
  await rows(page, 20);
  await press('Next');
  await rows(page, 4);
  await field('Fee status').selectOption('Failed');
  await rows(page, 2);
  await field('Fee status').selectOption('All');
  await rows(page, 20);
  await fill('Find an order number', 'SO-01');
  await press('Find');
  await see('"buyerId": 12345678901234567891');
  await see('"total": 12.50');

  await openTab(page, 'Documents');
  await field('Status').selectOption('Parked');
  await rows(page, 2);
  await follow('SO-LATE');
  await follow('Its task');
  await press('Retry');
  await see('bill/sale/SO-LATE is queued again.');
  assert.equal((await call('GET', '/base/billing/task/get?id=bill/sale/SO-LATE')).state, 'pending');

  await openTab(page, 'Tasks');
  await see(`bill/sale/${markup}`);
  await press('Close…');
  await fill('Reason', 'Settled on paper');
  await checkAccessibility();
  await press('Close the task');
  await see('There are none.');
  await field('State').selectOption('Closed');
  await see('Settled on paper');
});

scenario('a shop is read, tested and backfilled once', 'clerk', async (tab) => {
  const { page, field, fill, press, follow, see, call } = tab;
  await follow('Order pull');
  await see('Malformed 1');
  await see('Orders 2');
  await openTab(page, 'Orders');
  await rows(page, 2);
  const id = await page.locator('tbody a').first().textContent();
  await fill('Open a platform id', id);
  await page.keyboard.press('Enter');
  await see(`"id": "${id}"`);

  await openTab(page, 'Test');
  await fill('Platform id', id);
  await press('Call the shop');
  await see('records below could be mapped');
  await see('[hidden]');
  assert.doesNotMatch(await page.content(), /s3cr3t/);
  await fill('Platform id', '1');
  await press('Call the shop');
  await see('The test found problems');

  await openTab(page, 'Backfill');
  await field('Business type').selectOption('Orders');
  await fill('From', '2026-07-10T08:00');
  await page.route('**/order-pull/backfill', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await press('Queue the backfill');
  await see('The service did not answer');
  await press('Queue the backfill');
  await see('Tasks queued: 1');
  const { list } = await call('GET', '/base/order-pull/task/page?state=pending');
  const from = await page.evaluate(() => new Date(2026, 6, 10, 8).getTime());
  assert.deepEqual(list.map(({ settings }) => settings.from), [from]);
  await field('Choose by').selectOption('Platform id');
  await fill('Platform ids', `${id}, 5`);
  await press('Queue the backfill');
  await see('Tasks queued: 2');
});

scenario('every page is accessible, fits a phone, and keeps text as text', 'pages', async (tab) => {
  const { page, open, press, checkAccessibility, checkNoSidewaysScroll } = tab;
  const pages = {
    billing: 'td',
    [`billing?type=sale&order=${encodeURIComponent(markup)}`]: 'pre',
    'billing?tab=documents': '.amount',
    'billing?tab=tasks': '.tasks td',
    'billing?tab=plans': 'td code',
    'order-pull': '.totals',
    'order-pull?tab=orders': 'td a',
    'order-pull?tab=tasks': '.tasks td',
    'order-pull?tab=backfill': '[type=datetime-local]',
    'order-pull?tab=test': 'pre',
  };
  async function visitAll() {
    for (const [route, content] of Object.entries(pages)) {
      await open(route);
      if (route.endsWith('test')) await page.getByRole('button', { name: /Call the shop|发起调用/ }).click();
      await page.locator(content).first().waitFor();
      await checkAccessibility();
      await checkNoSidewaysScroll();
      assert.equal(await page.locator('main img').count(), 0, `${route} took text for markup`);
    }
  }
  await visitAll();
  await press('Dark');
  await press('中文');
  await page.setViewportSize({ width: 375, height: 800 });
  await visitAll();
});
