// Node's fetch ignores the proxy variables, and releases before 22.21 have no switch for that. Every Node process in a
// sandbox loads this file first. It does nothing until fetch is called.
'use strict';

const DISPATCHER = Symbol.for('undici.globalDispatcher.1');
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[?::1\]?)$/;

function tunnel(host, port, done) {
  const proxy = new URL(process.env.https_proxy);
  const target = `${host}:${port}`;
  require('http')
    .request({ host: proxy.hostname, port: proxy.port, method: 'CONNECT', path: target, headers: { host: target }, agent: false })
    .once('error', done)
    .once('connect', (reply, socket, body) => {
      if (reply.statusCode === 200) return done(null, socket);
      socket.destroy();
      done(new Error(`The proxy answered ${reply.statusCode} for ${target}. ${body}`.trim()));
    })
    .end();
}

function connect({ hostname, port, protocol }, done) {
  const net = require('net');
  const secure = protocol === 'https:';
  const host = hostname.replace(/^\[|\]$/g, '');
  const number = Number(port) || (secure ? 443 : 80);
  const ready = (socket, event) => {
    socket.once('error', done).once(event, () => done(null, socket.off('error', done)));
  };
  const encrypt = (socket) =>
    ready(require('tls').connect({ socket, host, servername: net.isIP(host) ? undefined : host }), 'secureConnect');

  if (LOOPBACK.test(hostname)) {
    const socket = net.connect(number, host);
    return secure ? encrypt(socket) : ready(socket, 'connect');
  }
  tunnel(net.isIPv6(host) ? `[${host}]` : host, number, (error, socket) => {
    if (error) done(error);
    else if (secure) encrypt(socket);
    else done(null, socket);
  });
}

const plainFetch = globalThis.fetch;
if (plainFetch && process.env.https_proxy && !process.versions.bun) {
  let prepared = false;
  globalThis.fetch = function fetch(...request) {
    if (!prepared) {
      prepared = true;
      // Node does not export its HTTP client, but using any part of fetch makes it publish its default instance.
      void new Headers();
      const usual = globalThis[DISPATCHER];
      if (usual?.constructor.name === 'Agent') globalThis[DISPATCHER] = new usual.constructor({ connect });
    }
    return plainFetch(...request);
  };
}
