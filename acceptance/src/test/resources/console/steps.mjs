// One tab, and the words in which the tests say what a user does in it.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { base, openBrowser } from './browser.mjs';

const axe = createRequire(import.meta.url)('axe-core');

export const { browser, page, faults } = await openBrowser();
after(() => browser.close());

export const go = (path) => page.goto(`${base}/#${path}`);
export const click = (name, role = 'button') => page.getByRole(role, { name, exact: true }).click();
export const type = (label, text) => page.getByLabel(label, { exact: true }).fill(text);
export const see = (text, within = page) => within.getByText(text).filter({ visible: true }).first().waitFor();
export const agent = (name) => page.getByRole('article', { name, exact: true });
export const status = (text) => page.getByRole('status').getByText(text, { exact: true }).waitFor();

export async function saved(name, fileName) {
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('button', { name }).click()]);
  if (fileName) assert.equal(download.suggestedFilename(), fileName);
  return readFile(await download.path(), 'utf8');
}

/** Chromium logs each refused request as an error, so a step lists those that it provokes. */
export function step(name, expected, body) {
  test(name, async () => {
    try {
      await body();
    } catch (error) {
      const shown = (await page.locator('body').innerText()).slice(0, 3000);
      throw new Error(`${error.stack}\nFaults: ${faults.splice(0)}\nThe page shows:\n${shown}`);
    }
    assert.deepEqual(faults.splice(0).map((fault) => /status of (\d+)/.exec(fault)?.[1] ?? fault), expected);
  });
}

export const editorText = () => page.locator('.CodeMirror').evaluate((element) => element.CodeMirror.getValue());

export async function typeRunFile(text) {
  await page.locator('.CodeMirror').click();
  await page.keyboard.press('Control+A');
  await page.keyboard.insertText(text);
  await page.waitForFunction((wanted) => document.querySelector('.CodeMirror').CodeMirror.getValue() === wanted, text);
}

export async function copied(name) {
  await page.context().grantPermissions(['clipboard-read']);
  await click(name);
  return page.evaluate(() => navigator.clipboard.readText());
}

/** The page as it stands has no serious fault by axe in either theme, and fits a narrow window. Its pictures are kept. */
export async function inspect(name) {
  const picture = (suffix) => page.screenshot({ path: join(process.env.PICTURES, `${name}${suffix}.png`), fullPage: true });
  await page.evaluate(axe.source);
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() => window.axe.run({ preload: false, resultTypes: ['violations'] }));
    assert.deepEqual(violations.filter(({ impact }) => ['serious', 'critical'].includes(impact))
      .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`), [], `${name}, ${colorScheme}`);
    await picture(`-${colorScheme}`);
  }
  await page.setViewportSize({ width: 360, height: 740 });
  await picture('-narrow');
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  await page.setViewportSize({ width: 1440, height: 900 });
  assert.equal(width, 360, name);
}
