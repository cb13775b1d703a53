// A team's jobs, on a server of their own: read, start, compare, steer and oversee. ConsoleJobsTest sets the scene.
import assert from 'node:assert/strict';
import { api, base, logIn, scripted, token } from './browser.mjs';
import { agent, browser, click, copied, editorText, go, inspect, page, saved, see, status, step, type } from './steps.mjs';

const ANSWER = `## Use an index

The query reads **every row** of \`orders\`. See [the manual](https://docs.example.test/indexes) and ![a plan](https://pictures.example.test/plan.png).

| Index | Time |
|---|--:|
| none | 2,400 ms |
| \`(shop, day)\` | 3 ms |

1. Create it
2. Measure &amp; compare

\`\`\`sql
create index on orders (shop, day); -- a * b * c
\`\`\`

[https://bank.example.test](https://other.example.test/) [run](javascript:alert(1)) <img src=x onerror=alert(1)>

${'Then wait and see. '.repeat(100)}The end.`;

const entry = (number) => page.getByRole('group', { name: `Entry ${number}` });
const runCount = async () => (await api('runs?limit=1000')).runs.length;
const shownRun = () => page.url().split('/').pop();
const ended = (id) => api(`runs/${id}?wait=120`);
const rows = () => page.locator('tbody tr');

async function opensAnother(action) {
  const before = page.url();
  await action();
  await page.waitForURL((url) => url.href !== before && url.hash.startsWith('#/runs/'));
  return ended(shownRun());
}

step('logs in', [], async () => {
  await page.goto(base);
  await see('Log in to watch');
  await inspect('login');
  await logIn(page);
});

step('renders an answer whole, once in each place, and loads nothing that it names', [], async () => {
  await api('runs', { id: 'read', task: `Why is the report slow? Answer: ${ANSWER}`, metadata: { team: 'shop' }, agents: [{ name: 'analyst', model: 'claude-x' }] });
  await go('/runs/read');
  await status('succeeded');
  const answer = page.locator('.answer');
  await answer.getByRole('heading', { name: 'Use an index' }).waitFor();
  assert.deepEqual(await answer.locator('td').allInnerTexts(), ['none', '2,400 ms', '(shop, day)', '3 ms']);
  assert.deepEqual(await answer.locator('li').allInnerTexts(), ['Create it', 'Measure & compare']);
  const text = await answer.innerText();
  for (const part of ['the manual (docs.example.test)', 'https://bank.example.test (other.example.test)', 'a * b * c', '<img src=x', 'The end.']) {
    assert.ok(text.includes(part), part);
  }
  assert.equal(await page.locator('main :is(img, [href^="javascript"])').count(), 0);
  assert.equal(await copied('Copy the answer'), ANSWER);
  await see(/^\d\d? events$/);
  assert.equal(await agent('analyst').getByRole('heading', { name: 'Use an index' }).count(), 1);
  await inspect('answer');
});

step('shows Markdown that is made to stall a parser', [], async () => {
  const shown = await page.evaluate(async () => {
    const { markdown } = await import('./console/kit/markdown.js');
    return ['*a '.repeat(60_000), '['.repeat(150_000), `${'>'.repeat(9000)} deep`].map((text) => markdown(text).textContent.length > 0);
  });
  assert.deepEqual(shown, [true, true, true]);
});

step('keeps a draft through a reload, another page and the run file', ['400'], async () => {
  await go('/new');
  await type('Task', 'Mend it: "now"\nand well');
  await type('Agents', '0');
  await click('Start run');
  await see('from 1 to 200', entry(1));
  await entry(1).getByLabel('Driver').selectOption('command');
  await click('Start run');
  await see('ype the command to run', entry(1));
  await page.reload();
  await click('Runs', 'link');
  await page.goBack();
  assert.equal(await page.getByLabel('Task', { exact: true }).inputValue(), 'Mend it: "now"\nand well');
  await type('Command', 'cat | grep -c well');
  await type('Agents', '1');
  await click('Run file');
  await see('grep -c well', page.locator('.CodeMirror'));
  assert.match(await editorText(), /^task: "Mend it/);
  await inspect('editor');
});

step('starts one run when the first reply is lost', ['Failed to load resource: net::ERR_FAILED'], async () => {
  const before = await runCount();
  await page.route('**/api/v1/runs', async (route) => {
    await route.fetch();
    await route.abort();
  }, { times: 1 });
  await click('Start run');
  await see('The server does not answer.');
  await page.reload();
  await see('grep -c well', page.locator('.CodeMirror'));
  const run = await opensAnother(() => click('Start run'));
  assert.equal(run.task, 'Mend it: "now"\nand well');
  assert.equal(await runCount(), before + 1);
  await go('/new');
  assert.equal(await page.getByLabel('Task', { exact: true }).inputValue(), '');
});

step('starts a mixed panel with tiers on a hosted repository from the form', [], async () => {
  await type('Task', 'Add mul()');
  await page.getByLabel('Attachments').setInputFiles({ name: 'idea.py', mimeType: 'text/plain', buffer: Buffer.from('def mul(a, b): return a * b\n') });
  await entry(1).getByLabel('Driver').selectOption('command');
  await entry(1).getByLabel('Command').fill('cat "$CONCLAVE_ATTACHMENTS/idea.py" >> calc.py');
  await entry(1).getByLabel('Agents').fill('1');
  await click('Add another kind of agent');
  await entry(2).getByLabel('Model').fill('claude-x');
  await entry(2).getByLabel('Tier').fill('2');
  await type('Repository', 'acme/calc');
  await type('Set-up', 'touch /tmp/ready');
  await type('Check', 'python3 -B -c "from calc import mul"');
  await type('Metadata', 'team=ops');
  await inspect('form');
  const run = await opensAnother(() => click('Start run'));
  assert.deepEqual([run.result.winner, run.agents[1].status, run.metadata], ['a-command-1', 'skipped', { team: 'ops' }]);
});

step('compares candidates, and hands over a patch, its command and a check’s output', [], async () => {
  const candidate = (name, body, tests, more = '') => scripted(name, `printf '\\n\\ndef mul(a, b):\\n    return ${body}\\n' >> calc.py
    printf 'from calc import mul\\n${tests.map((test, index) => `\\n\\ndef test_${name}_${index}():\\n    assert ${test}\\n`).join('')}' > tests/test_mul.py
    ${more}
    echo 'Added \`mul()\` to \`calc.py\`, with tests.'`);
  await api('runs', {
    id: 'add-mul',
    task: 'Add mul(a, b) to calc.py, with tests',
    repository: { name: 'acme/calc' },
    max_concurrent: 4,
    agents: [
      candidate('careful', 'a * b', ['mul(2, 4) == 8', 'mul(2, -1) == -2']),
      candidate('loop', 'sum(a for _ in range(b))', ['mul(2, 3) == 6'], 'echo "No negative b yet" > naïve.txt'),
      candidate('short', 'a + b', ['mul(2, 3) == 6']),
      scripted('careless', 'sed -i "s/a + b/a - b/" calc.py'),
    ],
    synthesis: { check: ['python3', '-B', 'run_tests.py'], report: 'report.xml' },
  });
  await ended('add-mul');
  await go('/runs/add-mul');
  for (const cell of ['careful on the tests of loop: passed, 1 of 1', 'loop on the tests of careful: failed, 1 of 2', 'careless on the check: failed']) {
    await page.getByRole('button', { name: cell }).waitFor();
  }
  const [left, right] = [page.locator('.patch').first(), page.locator('.patch').last()];
  await see('return a * b', left);
  await see(/^naïve\.txt$/, right);
  assert.equal((await left.boundingBox()).y, (await right.boundingBox()).y);
  await see('failed check', agent('careless'));
  await inspect('best-of-n');
  await page.getByLabel('Second patch').selectOption('short');
  await see('+    return a + b', right);
  assert.match(await saved('Download patch: careful', 'add-mul-careful.patch'), /^\+ {4}return a \* b$/m);
  assert.equal(await copied('Copy apply: loop'), 'conclave apply add-mul loop');
  await click('Check output: careless');
  await see('1 failed, 0 passed', page.getByRole('dialog'));
  await page.keyboard.press('Escape');
});

step('follows up a loser and rechecks, and shows the lineage as a tree', [], async () => {
  await click('Follow up: loop');
  await page.keyboard.insertText('Mind negative numbers');
  const followUp = await opensAnother(() => click('Follow up'));
  assert.deepEqual([followUp.parent, followUp.lineage.agent], ['add-mul', 'loop']);
  const recheck = await opensAnother(async () => {
    await click('Recheck');
    await type('Check', 'true');
    await page.keyboard.press('Enter');
  });
  await page.locator('.lineage li li li[aria-current]').getByText(recheck.id).waitFor();
  await page.locator('.lineage').getByRole('link', { name: 'add-mul' }).click();
  await page.locator('.lineage li[aria-current] li li').getByText('recheck').waitFor();
});

step('tells agents, decides a host from another page, and retries', [], async () => {
  const listen = 'until [ -s "$CONCLAVE_INBOX" ]; do sleep 0.1; done; cat "$CONCLAVE_INBOX" >&2';
  const ask = (host) => `${listen}; [ $(curl -s -o /dev/null -w '%{http_code}' http://${host}/) = 404 ] && echo reached`;
  await api('runs', { id: 'steer', task: 'Fetch', network: { ask: true }, agents: [scripted('a', ask(process.env.SITE)), scripted('b', ask('tracker.example.test'))] });
  await go('/runs/steer');
  await page.getByLabel('To', { exact: true }).selectOption('a');
  await type('Message', 'Only you');
  await click('Send');
  await see('Sent to a.');
  await click('Settings', 'link');
  await page.getByRole('button', { name: /^Allow site/ }).waitFor();
  await inspect('settings');
  await page.getByRole('button', { name: /^Allow site/ }).click();
  await go('/runs/steer');
  await see('reached', agent('a'));
  await type('Message', 'Everyone');
  await click('Send');
  await click('Deny tracker.example.test for steer');
  await status('succeeded');
  await see('{"text":"Everyone"}', agent('b'));
  assert.equal(await agent('b').getByText('Only you').count(), 0);
  await click('Retry failed agents');
  await see('retry', page.locator('.lineage'));
  assert.deepEqual((await api(`runs/${shownRun()}`)).lineage.kept, ['a']);
  await api(`runs/${shownRun()}/cancel`, {});
});

step('shows a run as paused with its clock still, and as stopping with no switch left', [], async () => {
  await api('runs', { id: 'slow', task: 'Wait', agents: [scripted('a', 'trap "" TERM; echo up; while :; do sleep 1; done')] });
  await go('/runs/slow');
  await see(/^up$/, agent('a'));
  await click('Pause run');
  await see('1 paused');
  const clock = page.locator('.figure').filter({ hasText: 'Time' });
  await see(/^and .* paused$/, clock);
  const stood = await clock.locator('.value').innerText();
  await see(/^and [2-9]\.\d s paused$/, clock);
  assert.equal(await clock.locator('.value').innerText(), stood);
  // The moment may be short, so the page is given the server's own reply to the cancel for as long as this looks at it.
  const stopping = await api('runs/slow/cancel', {});
  await page.route('**/api/v1/runs/slow', (route) => route.fulfill({ json: stopping }));
  await page.reload();
  await status('stopping');
  await see('stopping', agent('a'));
  assert.equal(await page.getByRole('button', { name: /Cancel|Revoke|Pause|Resume/ }).count(), 0);
  await page.unroute('**/api/v1/runs/slow');
  await status('cancelled');
});

step('says why a run cannot be fetched, and why a save failed after Escape', ['503', '400'], async () => {
  await page.route('**/api/v1/runs/read', (route) => route.fulfill({ status: 503, json: { detail: 'The database is away.' } }), { times: 1 });
  await go('/runs/read');
  await see('The run cannot be fetched. The database is away.');
  await status('succeeded');
  await go('/settings');
  await page.route('**/compute-backends/bubblewrap', async (route) => {
    await page.keyboard.press('Escape');
    await route.continue();
  }, { times: 1 });
  await click('Edit: bubblewrap');
  await type('Sandboxes at once', 'many');
  await click('Save');
  await see(/not saved.*whole number/, page.locator('.toasts'));
});

step('finds runs by task, id and repository, and by a day that means the same in every zone', [], async () => {
  for (const [words, expected] of [['REPORT why', 1], ['add-mu', 1], ['acme/calc', 4], ['100%_', 0]]) {
    await go(`/runs?q=${encodeURIComponent(words)}`);
    await page.locator('.runs, .empty').waitFor();
    assert.equal(await rows().count(), expected, words);
  }
  const day = (await api('runs/read')).created_at.slice(0, 10);
  await type('Task, id or repository', '');
  await type('From', day);
  await type('Until', day);
  await click('Search');
  await see('Why is the report slow?');
  assert.equal(await page.getByLabel('Until').inputValue(), day);
  await inspect('runs');
  const abroad = await browser.newPage({ timezoneId: 'Asia/Tokyo' });
  const asked = abroad.waitForRequest(/runs\?/);
  await abroad.goto(page.url());
  await logIn(abroad);
  assert.equal(new URL((await asked).url()).searchParams.get('since'), `${day}T00:00:00.000Z`);
  assert.equal(await abroad.getByLabel('From').inputValue(), `${day} 09:00`);
  await abroad.close();
});

step('shows a batch’s progress and its agents’ pass rates against their cost', [], async () => {
  const { id } = await api('batches', {
    run_file: 'agents: [{name: small, model: claude-x, environment: local}, {name: large, model: claude-large, environment: local}]',
    tasks: [1, 2, 3, 4, 5, 6].map((number) => ({ task: `Number ${number}`, expected: String(number), metadata: { team: 'ops' } })),
    max_cost_usd: 500,
  });
  await click('Batches', 'link');
  await click(id, 'link');
  await see('6 succeeded');
  await page.getByRole('img', { name: /large: 100\.0 % at \$0\.50; small: 50\.0 % at \$0\.10/ }).waitFor();
  assert.match(await saved('Export CSV'), /^large,claude-large,6,6,6/m);
  await inspect('batch');
  await click('Batches', 'link');
  await see('$3.60 of $500.00');
  await inspect('batches');
});

step('holds spend by model and team against a budget', [], async () => {
  await click('Spend', 'link');
  await see('$3.70 of $900.00 a month', agent('everyone'));
  await page.getByLabel('By', { exact: true }).selectOption('metadata.team');
  await click('Search');
  await see('$3.60', rows().filter({ hasText: 'ops' }));
  await see('$0.10', rows().filter({ hasText: 'shop' }));
  await go('/spend?by=model&budget=everyone');
  await see('everyone so far: $3.70 of $900.00');
  await see('$3.00', rows().filter({ hasText: 'claude-large' }));
  await inspect('spend');
});

step('sums up denied hosts, finds a row by its words, and exports what the filters say', [], async () => {
  await click('Audit', 'link');
  await click('Denied hosts', 'link');
  await see('tracker.example.test');
  await inspect('hosts');
  for (const words of ['pause by admin', 'Started by admin on the profile default']) {
    await go(`/audit?q=${encodeURIComponent(words)}`);
    await see(words, rows());
  }
  await inspect('audit');
  await go('/audit');
  await type('Type', 'run.finished');
  const types = (await saved('Export NDJSON')).trim().split('\n').map((line) => JSON.parse(line).type);
  assert.deepEqual([...new Set(types)], ['run.finished']);
});

step('says that a trail was altered', [], async () => {
  await go('/audit?run_id=altered');
  await see('Not intact.');
  await go('/audit?run_id=read');
  await see('Intact. Verified the trail of read');
});

step('makes and revokes a token, and deletes a run only after a confirmation', [], async () => {
  const statusWith = async (secret, path) => (await fetch(`${base}/api/v1/${path}`, { headers: { Authorization: `Bearer ${secret}` } })).status;
  await click('Settings', 'link');
  await click('New token');
  await type('Name', 'nightly');
  await click('Create');
  const secret = await copied('Copy');
  assert.equal(await statusWith(secret, 'whoami'), 200);
  await click('Revoke the token nightly');
  await click('Revoke');
  await see('revoked', page.locator('.tokens'));
  assert.equal(await statusWith(secret, 'whoami'), 401);

  await go('/runs/slow');
  await click('Delete run');
  await click('Cancel');
  assert.equal(await statusWith(token, 'runs/slow'), 200);
  await click('Delete run');
  await click('Delete');
  await page.locator('.runs').waitFor();
  assert.equal(await statusWith(token, 'runs/slow'), 410);
});

step('shares a login with a new tab, and a logout with every tab', [], async () => {
  const other = await page.context().newPage();
  await other.goto(`${base}/#/runs/read`);
  await other.getByRole('button', { name: 'Log out' }).click();
  await see('Log in to watch');
  await other.close();
});

step('takes an OIDC token, and shows that runner true figures and no dead link', [], async () => {
  await api('runs', { id: 'others', task: 'Wait', agents: [scripted('a', 'sleep 600')] });
  await logIn(page, process.env.JWT);
  await see('(runner)');
  await click('System', 'link');
  await see(/^1 of \d+ in use$/);
  await inspect('system');
  await api('admin/freeze', {});
  await see('Everything is frozen');
  assert.equal(await page.locator('.banners a').count(), 0);
  await api('admin/unfreeze', {});
  await api('runs/others/cancel', {});
});
