// The official MCP client. It takes the SDK's folder, a URL and a script, and prints what the script returns as JSON.
'use strict';

const [folder, url, script] = process.argv.slice(2);
const load = require('module').createRequire(`${folder}/`);
const { Client } = load('@modelcontextprotocol/sdk/client/index.js');
const { StreamableHTTPClientTransport } = load('@modelcontextprotocol/sdk/client/streamableHttp.js');
const { CreateMessageRequestSchema } = load('@modelcontextprotocol/sdk/types.js');

async function main() {
  const client = new Client({ name: 'test', version: '1' }, { capabilities: { sampling: {} } });
  client.setRequestHandler(CreateMessageRequestSchema, () => ({
    model: 'm',
    role: 'assistant',
    content: { type: 'text', text: 'sampled by the client' },
  }));
  const transport = new StreamableHTTPClientTransport(new URL(url));
  await client.connect(transport);
  const fault = (call) => call.then(() => 'no fault', (error) => error.message);
  const call = (name, args, options) => client.callTool({ name, arguments: args }, undefined, options);
  console.log(JSON.stringify(await eval(`(async () => { ${script} })()`)));
  await transport.terminateSession();
  await client.close();
}

main().catch((error) => {
  console.log(JSON.stringify({ failed: error.message }));
  process.exit();
});
