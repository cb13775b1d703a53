// What a user does in the console, in order and in one tab. A step fails on any fault that it does not expect.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { api, base, logIn, scripted, token } from './browser.mjs';
import { agent, click, editorText, faults, go, page, saved, see, status, step, type, typeRunFile } from './steps.mjs';

const HOSTILE = '<img src=x onerror=alert(1)><script>alert(2)</script><a href="javascript:alert(3)">go</a>';
const PATCH = `diff --git a/page.html b/page.html\n--- a/page.html\n+++ b/page.html\n@@ -7,2 +7,2 @@\n same\n--- old\n+${HOSTILE}\n`;
const IMAGE = `conclave-test-registry.example.test/team/agent@sha256:${'0f'.repeat(32)}`;
const profile = 'bubblewrap';
const unique = `console-${Date.now()}`;

step('logs in with the right token only, and sets no cookie', ['401'], async () => {
  await page.goto(base);
  await type('Token', 'wrong');
  await click('Log in');
  await see('The server does not know this token.');
  await logIn(page);
  assert.deepEqual(await page.context().cookies(), []);
  assert.equal(await page.evaluate(() => localStorage.length), 0);
});

step('shows errors beside their fields, then starts a run and shows its spend', ['400'], async () => {
  await click('New run', 'link');
  await type('Budget in USD', 'lots');
  await type('Profile', profile);
  await click('Start run');
  await see('empty', page.locator('#task-error'));
  await see(/./, page.locator('#max_cost_usd-error'));
  await type('Task', 'What is six times seven?');
  await type('Budget in USD', '2.50');
  await type('Agents', '2');
  await click('Start run');
  await status('succeeded');
  await see('echo $((6 * 7))', agent('agent-2'));
  await see('exit 0', agent('agent-2'));
  await see('$0.40 of $2.50');
  await page.getByRole('meter', { name: 'Budget spent' }).waitFor();
  await page.locator('.bar.good').nth(1).waitFor();
});

step('points to the wrong line of a run file, and runs the example', ['400'], async () => {
  await go('/new?mode=file');
  await see('many hands');
  const example = await editorText();
  await typeRunFile(`task: t\n${'# padding\n'.repeat(150)}agnets: []\n${'# padding\n'.repeat(150)}`);
  await click('Start run');
  await see("Did you mean 'agents'?", page.locator('.CodeMirror .fault'));
  await click('Line 152');
  const line = await page.locator('.CodeMirror-linenumber').getByText('152', { exact: true }).boundingBox();
  assert.ok(line.y > 0 && line.y < 900, `The line is at ${line.y}.`);
  await typeRunFile(`${example}id: ${unique}-example\nprofile: ${profile}\nmax_cost_usd: 3 # at most\n`);
  await click('Start run');
  await see(/^5$/, page.locator('.result'));
  await see('$0.00 of $3.00');
  await click('Run again', 'link');
  await see('This is the file of');
  assert.equal(await editorText(), `${example}profile: ${profile}\nmax_cost_usd: 3 # at most\n`);
  await click('Start run');
  await status('succeeded');
  assert.ok(!page.url().includes(unique));
});

step('keeps hostile text as text everywhere', [], async () => {
  const lines = [
    { type: 'thinking', content: 'abc\u202edef \u001b[31mred\u001b[0m' },
    { type: 'tool_call', tool: '<b>tool</b>', id: '1', content: HOSTILE },
    { type: 'tool_result', id: '1', content: 'W'.repeat(5000), failed: true },
    { type: 'result', content: HOSTILE, reasoning: HOSTILE },
  ];
  await api('runs', {
    id: unique,
    task: HOSTILE,
    profile,
    metadata: { suite: unique, [HOSTILE]: HOSTILE },
    files: { lines: lines.map((line) => `${JSON.stringify(line)}\n`).join(''), patch: PATCH },
    agents: [
      scripted('evil', 'cat lines', { output: 'jsonl', replicas: 2 }),
      scripted('other', 'curl -s http://denied.example.test/ >/dev/null; cp patch "$CONCLAVE_OUT/changes.patch"; echo "<i>no</i>"'),
    ],
  });
  await go(`/runs/${unique}`);
  await status('succeeded');
  assert.equal(await page.locator('.answer').innerText(), HOSTILE);
  await see('<i>no</i>', page.locator('.dissent'));
  await see('<b>tool</b>', agent('evil-1'));
  await see('abc‹U+202E›def red', agent('evil-1'));
  await see('denied.example.test:80', agent('other'));
  await see(`+${HOSTILE}`, page.locator('.diff .added'));
  assert.deepEqual(await page.locator('.diff .removed span').allInnerTexts(), ['8', '', '--- old']);
  assert.equal(await saved('changes.patch'), PATCH);
  assert.equal(await page.locator('main :is(img, script, b, [href^="javascript"])').count(), 0);
});

step('filters the runs', [], async () => {
  await go('/runs');
  await type('Metadata', `suite:${unique}`);
  await click('Search');
  await page.getByRole('link', { name: 'Clear' }).waitFor();
  await see(HOSTILE);
  assert.equal(await page.locator('tbody tr').count(), 1);
  await page.getByLabel('Status').selectOption('failed');
  await click('Search');
  await see('No run matches');
});

step('goes from a denied host to its audit rows, verifies and exports', ['400'], async () => {
  await go(`/runs/${unique}`);
  await click('denied.example.test', 'link');
  await see(`Intact. Verified the trail of ${unique}`);
  await page.locator('summary').first().click();
  await see('"host": "denied.example.test"');
  assert.equal(JSON.parse(await saved('Export NDJSON')).egress.decision, 'denied');
  assert.match(await saved('Export CSV'), /denied\.example\.test/);
  assert.match(await saved('Export signed bundle'), /^PK/);
  await go('/audit?since=yesterday');
  await see(/./, page.locator('#since-error'));
});

step('follows a live run, pages its messages and steers it by keyboard', [], async () => {
  const { id } = await api('runs', { task: 'Wait', profile, agents: [scripted('a', 'seq 350; sleep 600'), scripted('b', 'echo up; sleep 600')] });
  await go(`/runs/${id}`);
  await see('251–350 of 350', agent('a'));
  assert.equal(await agent('a').locator('li').count(), 100);
  await click('First messages of a');
  assert.equal(await agent('a').locator('li').first().innerText(), '1');
  await type('Find in messages', '349');
  await page.waitForFunction(() => document.querySelector('.transcript').innerText.trim() === '349');
  await type('Find in messages', '');

  // This breaks the stream, as hiding the tab does. What follows shows that it resumes and repeats nothing.
  await page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')));
  await page.getByRole('button', { name: 'Pause run' }).press('Enter');
  await status('paused');
  await page.keyboard.press('Enter');
  await status('running');
  await see('resume by admin');
  await see('251–350 of 350', agent('a'));
  await click('Pause b');
  await click('Resume b');
  await click('Revoke b');
  await see('revoked', agent('b').locator('.failure'));

  await click('System', 'link');
  await page.getByRole('link', { name: id }).first().click();
  await click('Cancel run');
  await status('cancelled');
  await (await fetch(`${base}/api/v1/runs/${id}/events`, { headers: { Authorization: `Bearer ${token}` } })).text();
  await click('Audit trail', 'link');
  await see('run.finished');
  await click('Next', 'link');
  await click('Next', 'link');
  await click('Previous', 'link');
  await click('Previous', 'link');
  await see('run.finished');
});

step('shows the system, and drains a manager', [], async () => {
  await click('System', 'link');
  await see('synthesis-service');
  await see('anthropic');
  const [{ node }] = (await api('status')).managers;
  try {
    await click(`Drain ${node}`);
    await see('Every sandbox manager is drained');
    await see('by admin · 0 attempts left');
    await page.keyboard.press('Enter');
    await page.locator('.banners .note').waitFor({ state: 'detached' });
  } finally {
    await api(`admin/managers/${node}/undrain`, {});
  }
});

step('makes a backend the default, and edits it with errors beside their fields', ['400'], async () => {
  const { backends } = await api('settings/compute-backends');
  await click('Settings', 'link');
  await see('ready', agent('bubblewrap'));
  await see('Cannot fully enforce: memory', agent('bubblewrap'));
  await see('unavailable', agent('e2b'));
  try {
    await page.getByRole('button', { name: 'Make default: bubblewrap' }).press('Enter');
    await see(/^default$/, agent('bubblewrap'));
    await page.keyboard.press('Enter');
    await type('Name', HOSTILE.slice(0, 60));
    await type('USD a minute', '0.0125');
    await type('Sandboxes at once', 'many');
    await click('Save');
    await see('whole number', page.locator('#max_concurrent-error'));
    await type('Sandboxes at once', '7');
    await page.keyboard.press('Enter');
    await see('$0.0125 a minute', agent('bubblewrap'));
    await see('7 at most', agent('bubblewrap'));
    await page.locator('[aria-label="Edit: bubblewrap"]:focus').waitFor();
    await see(HOSTILE.slice(0, 60), agent('bubblewrap'));
    await click('Make default: e2b');
    await see('The default, e2b, is not ready. Runs of the profile default get');
    await click('Make default: bubblewrap');
    await click('Switch off: e2b');
    await see('switched off', agent('e2b'));
    await go('/audit?type=control&q=0.0125');
    await see('cost_per_minute: 0 → 0.0125');
  } finally {
    for (const backend of backends) await api(`settings/compute-backends/${backend.alias}`, backend, 'PUT');
  }
});

step('adds a workflow, switches it, runs on it and removes it', [], async () => {
  const row = page.getByRole('row').filter({ hasText: unique });
  await click('Settings', 'link');
  await click('Add workflow');
  await type('Name', 'a/b');
  await click('Add');
  await see('letters, digits', page.locator('#workflow_type-error'));
  await type('Name', unique);
  await type('Agents at once', '2');
  await type('Image or template', IMAGE);
  await click('Add');
  await page.getByLabel(`Backend of ${unique}`).selectOption('bubblewrap');
  await row.locator('option[selected][value=bubblewrap]').waitFor({ state: 'attached' });
  await see('Refused under the profiles default, docker, root', row);
  const remove = await row.getByRole('button', { name: 'Remove' }).boundingBox();
  assert.ok(remove.x + remove.width < 1440);
  await row.getByRole('button', { name: 'Local' }).click();
  await row.getByRole('button', { name: 'Local', pressed: true }).waitFor();
  assert.deepEqual(await api(`settings/execution-configs/${unique}`),
    { workflow_type: unique, environment: 'local', compute_backend: 'bubblewrap', template: IMAGE, max_concurrent: 2, timeout_seconds: null });

  await api(`settings/execution-configs/${unique}`, { template: null }, 'PUT');
  await go('/new');
  await click('Fields');
  await type('Task', 'What is six times seven?');
  await type('Agents', '1');
  await page.getByLabel('Workflow').selectOption(unique);
  await click('Start run');
  await see(/· local/, agent('agent-1'));
  await page.getByRole('link', { name: 'Run again' }).waitFor();

  await click('Settings', 'link');
  await click(`Remove: ${unique}`);
  await click('Remove');
  await row.waitFor({ state: 'detached' });
});

step('shows an auditor and a runner only the controls that they can use', [], async () => {
  const controls = () => page.locator('main :is(button, select, a.button)').allInnerTexts();
  const { id } = await api('runs', { task: 'Wait', profile, agents: [scripted('a', 'echo up; sleep 600')] });
  async function become(role, more) {
    const made = await api('tokens', { name: `${unique}-${role}`, role, ...more });
    await click('Log out');
    await logIn(page, made.token);
    await see(`${unique}-${role} (${role})`);
    for (const [path, content] of Object.entries({ '/settings': '.workflows', '/system': 'td' })) {
      await go(path);
      await page.locator(content).first().waitFor();
      assert.deepEqual(await controls(), [], `${role} on ${path}`);
    }
  }
  try {
    await become('auditor');
    await go(`/runs/${id}`);
    await see('up', agent('a'));
    assert.deepEqual((await controls()).filter((label) => /Pause|Cancel|Revoke/.test(label)), []);
    await go('/runs');
    await page.locator('.runs').waitFor();
    assert.ok(!(await controls()).includes('New run'));

    await become('runner', { profiles: [profile] });
    await go('/audit');
    await see('Nothing has happened yet');
    assert.ok(!(await controls()).includes('Verify'));
    await go('/runs');
    await click('New run', 'link');
    assert.equal(await page.getByLabel('Profile', { exact: true }).inputValue(), profile);
  } finally {
    await api(`runs/${id}/cancel`, {});
    await click('Log out');
    await logIn(page);
  }
});

step('freezes and unfreezes', [], async () => {
  await click('Settings', 'link');
  await type('Profile to freeze', profile);
  try {
    await page.keyboard.press('Enter');
    await see(`The profile ${profile} is frozen by admin.`);
    await click(`Unfreeze ${profile}`);
    await page.locator('.banners .note').waitFor({ state: 'detached' });
    assert.deepEqual((await api('status')).frozen, []);
  } finally {
    await api('admin/unfreeze', { profile });
  }
});

step('pages through the runs', [], async () => {
  const many = { task: 'Wait in line', profile, metadata: { line: unique }, agents: [scripted('a', 'true')] };
  await api('admin/freeze', { profile });
  try {
    for (let number = 1; number <= 26; number += 1) {
      await api(`runs/${(await api('runs', { ...many, id: `${unique}-${number}` })).id}/cancel`, {});
    }
  } finally {
    await api('admin/unfreeze', { profile });
  }
  await go(`/runs?metadata=line%3D${unique}`);
  await click('Next', 'link');
  await page.getByRole('link', { name: 'Previous' }).waitFor();
  assert.deepEqual(await page.locator('tbody .fine').allInnerTexts(), [`${unique}-1 · admin`]);
});

step('asks for the token again when the server refuses it', ['401'], async () => {
  await click('System', 'link');
  await page.evaluate(() => sessionStorage.setItem('conclave.token', 'withdrawn'));
  await see('The server no longer takes your token.');
  await logIn(page);
  await see('Sandbox managers');
});

step('says that a run is unknown', ['404'], async () => {
  await go('/runs/no-such-run');
  await see('This run cannot be shown');
  await go('/runs');
});

step('keeps its theme, and forgets the token at logout', [], async () => {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await click('Theme: auto');
  await click('Theme: light');
  await page.reload();
  assert.notEqual(await background(), light);
  await click('Log out');
  await page.getByRole('button', { name: 'Log in' }).waitFor();
  assert.ok(!(await page.evaluate(() => JSON.stringify([sessionStorage, localStorage]))).includes(token));
});

test('is refused markup by the browser itself, and would notice', async () => {
  await assert.rejects(page.evaluate(() => { document.body.innerHTML = '<b>markup</b>'; }), /TrustedHTML/);
  await page.evaluate(() => new Promise(requestAnimationFrame));
  assert.ok(faults.some((fault) => /Trusted|trusted-types/.test(fault)));
});
