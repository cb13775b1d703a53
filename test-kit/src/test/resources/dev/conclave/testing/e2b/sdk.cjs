// Drives the stand-in with E2B's own SDK, and prints what that saw.
const net = require('node:net');

// Whatever the SDK's defaults are or become, this process can connect to the stand-in alone.
const standIn = new URL(process.env.E2B_API_URL);
const connect = net.Socket.prototype.connect;
net.Socket.prototype.connect = function (...args) {
  const { host, port } = Array.isArray(args[0]) ? args[0][0] : args[0];
  if (host !== standIn.hostname || String(port) !== standIn.port) throw new Error('not the stand-in');
  return connect.apply(this, args);
};

const { Sandbox } = require('e2b');

async function main() {
  const sandbox = await Sandbox.create('base', {
    metadata: { made_by: 'the sdk' },
    timeoutMs: 60_000,
    network: { allowOut: ['127.0.0.1/32'], denyOut: ['0.0.0.0/0'], allowPublicTraffic: false },
  });
  const id = sandbox.sandboxId;
  console.log('written', (await sandbox.files.write('notes/a.txt', 'héllo')).path);
  const result = await sandbox.commands.run('cat notes/a.txt; printf $GIVEN >&2', { envs: { GIVEN: 'given' } });
  console.log('ran', result.exitCode, result.stdout, result.stderr);
  console.log('failed', await sandbox.commands.run('exit 3', { user: 'root' }).catch((e) => e.exitCode));

  await sandbox.setTimeout(120_000);
  const info = await sandbox.getInfo();
  console.log('lives', (info.endAt - info.startedAt) / 1000);
  console.log('paused', await sandbox.pause(), await sandbox.pause());
  const listed = await Sandbox.list({ query: { metadata: { made_by: 'the sdk' } } }).nextItems();
  console.log('listed', listed.map((each) => `${each.sandboxId === id} ${each.state}`).join());
  const resumed = await Sandbox.connect(id);
  console.log('resumed', (await resumed.commands.run('wc -c < notes/a.txt')).stdout.trim());
  console.log('killed', await Sandbox.kill(id), await Sandbox.kill(id));

  const elsewhere = { apiUrl: process.env.OTHER_URL, retries: 0 };
  console.log('elsewhere', await Sandbox.create('base', elsewhere).catch((e) => (e.cause ?? e).message));
}

main();
