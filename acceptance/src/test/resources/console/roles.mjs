// What a runner and an auditor get of the console. The server has the ended runs `anns` and `bobs` of two other runners.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { api, base, openBrowser, scripted } from './browser.mjs';

const { browser, page, faults } = await openBrowser();
after(() => browser.close());

const see = (text) => page.getByText(text).first().waitFor();

async function logInWith(token) {
  await page.getByLabel('Token', { exact: true }).fill(token);
  await page.keyboard.press('Enter');
}

const offers = async (role, name) => await page.getByRole(role, { name, exact: true }).count() > 0;

test('shows a runner its own run, and logs it out when its token is revoked', async () => {
  const { token } = await api('tokens', { name: 'dee', role: 'runner', profiles: ['bubblewrap'] });
  const body = JSON.stringify({ id: 'dees', task: 'Wait', profile: 'bubblewrap', agents: [scripted('a', 'echo 42')] });
  await fetch(`${base}/api/v1/runs`, { method: 'POST', headers: { Authorization: `Bearer ${token}` }, body });
  await page.goto(base);

  await logInWith(token);
  await see('dees');
  assert.equal(await page.getByText('anns').count(), 0);
  await see('dee (runner)');
  assert.ok(await offers('link', 'New run'));
  await page.goto(`${base}/#/runs/dees`);
  await page.getByRole('link', { name: 'Run again' }).waitFor();
  await page.goto(`${base}/#/settings`);
  await see('Only an admin can change these.');
  assert.ok(!await offers('button', 'Freeze'));
  await page.goto(`${base}/#/audit`);
  await see('run.accepted');
  assert.deepEqual(faults, []);

  await api('tokens/dee/revoke', {});
  await see('The server no longer takes your token.');
  await logInWith(token);
  await see("The token 'dee' is revoked.");
});

test('shows an auditor the runs of others', async () => {
  const { token } = await api('tokens', { name: 'eve', role: 'auditor' });
  await page.goto(`${base}/#/runs`);

  await logInWith(token);
  await see('anns');
  assert.ok(!await offers('link', 'New run'));
  await page.goto(`${base}/#/runs/anns`);
  await page.getByRole('link', { name: 'Audit trail' }).waitFor();
  assert.ok(!await offers('link', 'Run again'));
});
