// Chromium on the console of the server at CONCLAVE_URL, and that server's API for setting a scene.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';

// Unlike import, require looks in NODE_PATH.
const { chromium } = createRequire(import.meta.url)('playwright-core');

export const base = process.env.CONCLAVE_URL.replace(/\/$/, '');
export const token = process.env.CONCLAVE_TOKEN;

export async function api(path, body, method = body ? 'POST' : 'GET') {
  const response = await fetch(`${base}/api/v1/${path}`, {
    method,
    headers: { Authorization: `Bearer ${token}` },
    body: body && JSON.stringify(body),
  });
  const answer = await response.json();
  assert.ok(response.ok, JSON.stringify(answer));
  return answer;
}

/** An agent that runs a shell script. */
export const scripted = (name, script, more) => ({ name, driver: 'command', command: ['bash', '-c', script], ...more });

/** `faults` gathers every console error, uncaught exception, policy violation, dialog and request that leaks. */
export async function openBrowser() {
  const executablePath = process.env.PATH.split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
    .find(existsSync);
  assert.ok(executablePath, 'This test needs chromium on the PATH.');
  const browser = await chromium.launch({
    executablePath,
    args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, locale: 'en-US', timezoneId: 'UTC' });
  const page = await context.newPage();
  context.setDefaultTimeout(20_000);
  const faults = [];
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('dialog', (dialog) => {
    faults.push(`A dialog opened: ${dialog.message()}`);
    return dialog.dismiss();
  });
  page.on('request', (request) => {
    const url = request.url();
    if (url.includes(token) || !url.replace(/^blob:/, '').startsWith(`${base}/`)) faults.push(`A request went to ${url}`);
  });
  await page.addInitScript(() =>
    addEventListener('securitypolicyviolation', (event) => console.error(`Policy violation: ${event.effectiveDirective}`)));
  return { browser, page, faults };
}

export async function logIn(page, secret = token) {
  await page.getByLabel('Token', { exact: true }).fill(secret);
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Log out' }).waitFor();
}
