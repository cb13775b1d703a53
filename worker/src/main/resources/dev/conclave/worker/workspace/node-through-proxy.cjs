// Node's own fetch, http and https ignore the proxy variables, and so do Yarn and most libraries built on them. Every
// Node process in a sandbox loads this file first, which makes them open their connections through the proxy.
'use strict';

const http = require('http');
const https = require('https');
const net = require('net');
const tls = require('tls');

const PROXY = process.env.https_proxy;
const DISPATCHER = Symbol.for('undici.globalDispatcher.1');
const DIRECT = new Set((process.env.no_proxy ?? '').split(','));
const request = http.request;

function isDirect(host) {
  return DIRECT.has(host) || /^(127(\.\d+){3}|::|::ffff:127\..*|(.*\.)?localhost)$/.test(host);
}

function tunnel(host, port, done) {
  const proxy = new URL(PROXY);
  const target = `${net.isIPv6(host) ? `[${host}]` : host}:${port}`;
  request({ host: proxy.hostname, port: proxy.port, method: 'CONNECT', path: target, headers: { host: target }, agent: false })
    .once('error', done)
    .once('connect', (reply, socket, early) => {
      if (reply.statusCode === 200) {
        socket.unshift(early);
        return done(null, socket);
      }
      socket.destroy();
      // With the code of a host that is out of reach, which is what callers test for.
      const refusal = new Error(`The proxy answered ${reply.statusCode} for ${target}. ${reply.statusMessage}`);
      done(Object.assign(refusal, { code: 'ENOTFOUND' }));
    })
    .end();
}

// A caller that looks names up itself, or has a socket already, knows better.
function divert(Agent) {
  const plain = Agent.prototype.createConnection;
  Agent.prototype.createConnection = function createConnection(options, done, ...more) {
    const { host, port, socket, socketPath, lookup } = options ?? {};
    if (typeof done !== 'function' || !host || socket || socketPath || lookup || isDirect(host)) {
      return plain.call(this, options, done, ...more);
    }
    tunnel(host, port, (error, through) => {
      if (error || Agent === http.Agent) return done(error, through);
      try {
        done(null, plain.call(this, { ...options, socket: through }));
      } catch (badOptions) {
        through.destroy();
        done(badOptions);
      }
    });
  };
}

function connectForFetch({ hostname, port, protocol }, done) {
  const secure = protocol === 'https:';
  const host = hostname.replace(/^\[|\]$/g, '');
  const number = Number(port) || (secure ? 443 : 80);
  const ready = (socket, event) => {
    socket.once('error', done).once(event, () => done(null, socket.off('error', done)));
  };
  const encrypt = (socket) =>
    ready(tls.connect({ socket, host, servername: net.isIP(host) ? undefined : host }), 'secureConnect');

  if (isDirect(host)) {
    const socket = net.connect(number, host);
    return secure ? encrypt(socket) : ready(socket, 'connect');
  }
  tunnel(host, number, (error, socket) => {
    if (error) done(error);
    else if (secure) encrypt(socket);
    else done(null, socket);
  });
}

function divertFetch(plainFetch) {
  let prepared = false;
  globalThis.fetch = function fetch(...given) {
    if (!prepared) {
      prepared = true;
      // Node does not export its HTTP client, but using any part of fetch makes it publish its default instance.
      void new Headers();
      const usual = globalThis[DISPATCHER];
      if (usual?.constructor.name === 'Agent') globalThis[DISPATCHER] = new usual.constructor({ connect: connectForFetch });
    }
    return plainFetch(...given);
  };
}

if (PROXY && !process.versions.bun) {
  divert(http.Agent);
  divert(https.Agent);
  if (globalThis.fetch) divertFetch(globalThis.fetch);
}
