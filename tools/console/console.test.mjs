import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { origin, scenario, token } from './browser.mjs';

const invoice = {
  ruleName: 'Invoices', ruleCode: 'INVOICE', seqStrategy: 'lock', separator: '-',
  segments: [
    { type: 'PREFIX', value: 'INV' },
    { type: 'DATE', format: 'yyyy' },
    { type: 'SEQUENCE', resetBy: 'YEAR', paddingLen: 3 },
  ],
};
const readInvoice = (call) => call('GET', '/base/code-rule/get?ruleCode=INVOICE');

scenario('create, reorder, be refused, fix, generate and void', 'clerk', async (tab) => {
  const { page, field, fill, press, follow, see, seeCode, checkAccessibility } = tab;
  await follow('New rule');
  await follow('Plain invoice number');
  await fill('Name', 'Invoices');
  await fill('Rule code', 'INVOICE');
  await fill('Document date', '2026-07-15');
  await seeCode('INV-2026-00001');

  await page.getByRole('button', { name: 'Move Text down' }).press('Enter');
  await seeCode('2026-INV-00001');
  await page.keyboard.press('Enter');
  await seeCode('2026-00001-INV');

  await page.locator('.segments').scrollIntoViewIfNeeded();
  const first = await page.locator('.grip').first().boundingBox();
  await page.locator('.grip').last().hover();
  await page.mouse.down();
  // Sortable samples the pointer on a timer, so keep it moving until the list gives way.
  for (let tries = 0; await page.locator('.segments > li').first().getAttribute('data-kind') !== 'PREFIX'; tries++) {
    assert.ok(tries < 200, 'the dragged segment never reached the top');
    await page.mouse.move(first.x + 30 + tries % 2, first.y + 8, { steps: 4 });
  }
  await page.mouse.up();
  await seeCode('INV-2026-00001');

  await field('Start again').selectOption('MONTH');
  await see('Suggested fix');
  assert.equal(await page.locator('.collision code').count(), 2);
  await press('Create rule');
  await see('Not saved. Fix the repeat first.');
  await checkAccessibility();
  await press('Apply the fix');
  await seeCode('INV-202607-00001');
  await press('Create rule');

  await follow('Try it');
  await see('This takes a real number');
  await fill('Document date', '2026-07-15');
  await press('Take a real number');
  await follow('Look up');
  await seeCode('INV-202607-00001');
  await press('Void…');
  await fill('Reason', 'Wrong customer');
  await checkAccessibility();
  await press('Void for good');
  await page.locator('.audit').getByText('Wrong customer').waitFor();
  const [download] = await Promise.all([page.waitForEvent('download'), press('Download CSV')]);
  assert.match(await readFile(await download.path(), 'utf8'), /INV-202607-00001.*Wrong customer/);
});

scenario('start from the cookbook', 'cook', async ({ page, fill, press, follow, see, seeCode }) => {
  await follow('New rule');
  await follow('Invoices counted for each client');
  await see('Type a sample for each field');
  await fill('client', 'acme');
  await fill('Document date', '2026-07-15');
  await seeCode('ACME-2026-001');

  await page.goBack();
  await follow('UPU S10 postal item');
  await seeCode('RR000000014CN');
  await press('Move Number up');
  await seeCode('00000001RR4CN');
});

scenario('a concurrent edit is noticed, and both changes survive', 'two', async (tab) => {
  const { call, open, fill, press, see, follow } = tab;
  const id = await call('POST', '/base/code-rule/create', invoice);
  await open('edit?rule=INVOICE');
  await fill('Name', 'Sales invoices');
  await call('PUT', '/base/code-rule/update', { id, remark: 'From elsewhere' });
  await press('Save changes');
  await see('changed while you were editing');
  assert.equal((await readInvoice(call)).ruleName, 'Invoices');
  await press('Put my changes on top');
  await press('Save changes');
  await see(/^Saved$/);
  const { ruleName, remark } = await readInvoice(call);
  assert.deepEqual([ruleName, remark], ['Sales invoices', 'From elsewhere']);
  await follow('History');
  await see('Remark none → From elsewhere');
});

scenario('overwriting a colleague is spelt out', 'clash', async (tab) => {
  const { page, call, open, fill, press, see, checkAccessibility } = tab;
  const id = await call('POST', '/base/code-rule/create', invoice);
  await open('edit?rule=INVOICE');
  await fill('Digits', '6');
  const segments = invoice.segments.with(0, { type: 'PREFIX', value: 'BILL' });
  await call('PUT', '/base/code-rule/update', { id, segments });
  await press('Save changes');
  await see('Keeping yours overwrites theirs');
  assert.match(await page.locator('.overwritten').innerText(), /BILL\s+→\s+INV/);
  await checkAccessibility();
  await press('Discard my changes');
  await page.locator('.preview [data-code^="BILL-"]').waitFor();
});

scenario('a draft is not dropped without asking', 'draft', async (tab) => {
  const { page, call, open, field, fill, press, see, follow } = tab;
  await call('POST', '/base/code-rule/create', invoice);
  await open('edit?rule=INVOICE');
  await fill('Tenant', 'abandoned');
  await fill('Name', 'Draft');
  assert.equal(await field('Tenant').inputValue(), 'draft');
  await follow('History');
  await follow('Editor');
  await follow('Rules');
  await press('Cancel');
  assert.match(page.url(), /edit\?rule=INVOICE$/);
  await fill('Tenant', 'other');
  await press('Switch');
  await press('Cancel');
  assert.deepEqual([await field('Name').inputValue(), await field('Tenant').inputValue()], ['Draft', 'draft']);
  await fill('Tenant', 'other');
  await press('Switch');
  await press('Discard and leave');
  await see('There are no rules yet.');
});

scenario('segments of one kind differ in colour', 'colours', async ({ page, call, open }) => {
  const segments = [{ type: 'PREFIX', value: 'EU' }, ...invoice.segments];
  await call('POST', '/base/code-rule/create', { ...invoice, segments });
  await open('edit?rule=INVOICE');
  await page.locator('.preview .coloured').waitFor();
  const colours = (selector) => page.locator(selector)
    .evaluateAll((all) => all.map((node) => window.getComputedStyle(node).color));
  const parts = await colours('.preview .part.tinted');
  assert.equal(new Set(parts).size, 4);
  assert.deepEqual(await colours('.grip'), parts);
});

scenario('advance, close, disable, copy and delete', 'manage', async (tab) => {
  const { page, call, open, fill, press, see, follow } = tab;
  await call('POST', '/base/code-rule/create', invoice);
  await open('counters?rule=INVOICE');
  await press('Advance…');
  await fill('Next number', '900');
  await fill('Reason', 'Paper forms');
  await press('Skip the numbers');
  await see('Running out');
  await press('Close a period…');
  await fill('Closed through', '2020-12-31');
  await press('Close for good');
  await see('Closed through 2020-12-31');
  await follow('Rules');
  await press('Disable');
  await page.getByRole('button', { name: 'Enable' }).waitFor();
  assert.equal((await readInvoice(call)).status, 1);
  await follow('Copy');
  await fill('Rule code', 'CREDIT');
  await fill('Text', 'CN');
  await press('Create rule');
  await page.getByRole('heading', { name: 'Copy of Invoices' }).waitFor();
  await follow('Rules');
  await page.getByRole('row', { name: /^Invoices/ }).getByRole('button', { name: 'Delete' }).click();
  await press('Delete rule');
  await fill('Search by rule code', 'INVOICE');
  await follow('Open its ledger');
  await see('Paper forms');
});

scenario('markup stays text', 'markup', async ({ page, call, open, fill, press, see, follow, seeCode }) => {
  const markup = '<u>x</u>';
  async function noElementMade() {
    assert.equal(await page.locator('u').count(), 0, `markup became an element at ${page.url()}`);
  }
  async function staysText(within) {
    const shownAsText = page.locator(within).filter({ visible: true }).filter({ hasText: markup });
    await shownAsText.or(page.locator('u')).first().waitFor();
    await noElementMade();
  }
  const code = [markup, '1', markup].join(markup);
  await open('new');
  await press('Remove Date');
  await press('+ Field');
  await page.getByLabel('Start again').selectOption('GLOBAL');
  await page.getByText('More options').first().click();
  for (const label of ['Name', 'Text', 'Between segments', 'Remark', 'Field name', 'Pattern', markup]) {
    await fill(label, markup);
  }
  await fill('Digits', '1');
  await seeCode(code);
  await staysText('.coloured');
  await fill('Rule code', markup);
  await see('Something needs correcting');
  await fill('Rule code', 'MARKUP');
  await fill('Time zone', markup);
  await staysText('[role=alert]');
  await fill('Time zone', 'UTC');
  await press('Create rule');
  await follow('Try it');
  await see('This takes a real number');
  for (const label of [markup, 'Document id']) await fill(label, markup);
  await press('Take a real number');
  await staysText('.generated');
  await staysText('pre');
  await follow('Look up');
  await press('Void…');
  await staysText('dialog h2');
  await fill('Reason', markup);
  await press('Void for good');
  await page.locator('.audit .badge.bad').waitFor();
  await staysText('.audit .details');
  const { id } = await call('GET', '/base/code-rule/get?ruleCode=MARKUP');
  await call('PUT', '/base/code-rule/update', { id, remark: markup + markup });
  await follow('History');
  await staysText('.history');
  await follow('Counters');
  await press('Advance…');
  for (const label of [markup, 'Reason']) await fill(label, markup);
  await fill('Next number', '5');
  await press('Skip the numbers');
  await follow('Ledger');
  await staysText('.audit tr:has-text("Skipped")');

  await follow('Editor');
  await press('+ Suffix');
  await press('+ Date');
  await press('+ Fiscal year');
  await page.locator('.segments summary').click();
  for (const input of await page.locator('.segments input[type=text]').all()) await input.fill(markup);
  await see('Something needs correcting');
  await staysText('.preview');
  await follow('Rules');
  await press('Discard and leave');
  await staysText('td');
  await fill('Search by rule code', markup);
  await fill('Search by name', markup);
  await staysText('.empty');
  await fill('Tenant', markup);
  await press('Switch');
  await page.getByRole('alert').waitFor();
  await noElementMade();
});

scenario('every page is accessible, and fits a phone', 'pages', async (tab) => {
  const { page, call, open, press, checkAccessibility, checkNoSidewaysScroll } = tab;
  await call('POST', '/base/code-rule/create', invoice);
  await call('POST', '/api/base/code-gen/batch', { ruleCode: 'INVOICE', count: 2, bizDate: '2026-07-15' });
  const pages = {
    formats: '.recipes',
    '': 'td',
    'edit?rule=INVOICE': '.preview .coloured',
    'try?rule=INVOICE': 'pre',
    'counters?rule=INVOICE': 'progress',
    'ledger?rule=INVOICE&code=INV-2026-001': '.audit td',
    'history?rule=INVOICE': '.history',
  };
  async function visitAll() {
    for (const [route, content] of Object.entries(pages)) {
      await open(route);
      await page.locator(content).first().waitFor();
      await checkAccessibility();
      await checkNoSidewaysScroll();
    }
  }
  await visitAll();
  await press('Dark');
  await press('中文');
  await page.setViewportSize({ width: 375, height: 800 });
  await visitAll();
  assert.equal(await page.locator('html').getAttribute('lang'), 'zh-CN');
});

scenario('without workflows there is no trace of them', 'plain', async ({ page, open, see }) => {
  const traces = [];
  page.on('console', (message) => message.type() === 'error' && traces.push(message.text()));
  page.on('request', (request) => request.url().includes('/workflows/') && traces.push(request.url()));
  await page.reload();
  await see('There are no rules yet.');
  await open('billing');
  await see('-c billing=true');
  assert.equal(await page.getByRole('navigation').count(), 0);
  assert.deepEqual(traces, []);
});

scenario('the token leaves the address, and is asked for when missing', 'guest', async ({ page, fill, press, see }) => {
  assert.ok(!page.url().includes(token));
  await page.evaluate(() => sessionStorage.clear());
  await page.goto(origin);
  await fill('Access token', 'wrong');
  await press('Sign in');
  await see('That token was refused.');
  await fill('Access token', token);
  await press('Sign in');
  await see('There are no rules yet.');
});

scenario('10,000 rules are read a page at a time', 'crowd', async ({ page, fill, press, see }) => {
  // The server holds this first reply until it has created them all.
  await page.getByText('1–20 of 10,000').waitFor({ timeout: 600_000 });
  const replies = [];
  page.on('response', (response) => replies.push(response.body()));
  const start = performance.now();
  await press('Next');
  await see('21–40 of 10,000');
  assert.equal(await page.locator('tbody tr').count(), 20);
  await fill('Search by rule code', 'R00042');
  await see('Rule 42');
  assert.ok(performance.now() - start < 10_000, 'paging and searching took over 10 s');
  assert.ok(Buffer.concat(await Promise.all(replies)).length < 50_000, 'the page read more than it shows');
});
