// A typed client that is generated from the server's own description:
//   npm install openapi-fetch openapi-typescript typescript@5 @types/node
//   npx openapi-typescript "$CONCLAVE_URL/openapi.json" --default-non-nullable=false --output conclave.d.mts
//   npx tsc --strict --skipLibCheck --module nodenext --target es2022 ask.mts && node ask.mjs
import createClient from "openapi-fetch";
import type { paths } from "./conclave.mjs";

const conclave = createClient<paths>({
  baseUrl: new URL("/api/v1", process.env.CONCLAVE_URL).href,
  headers: { Authorization: `Bearer ${process.env.CONCLAVE_TOKEN}` },
});

const accepted = await conclave.POST("/runs", {
  body: { task: "What is 6 x 7?", agents: [{ driver: "command", command: ["echo", "42"] }] },
});
if (accepted.error) throw new Error(accepted.error.detail);

const ended = await conclave.GET("/runs/{id}", { params: { path: { id: accepted.data.id }, query: { wait: 60 } } });
if (ended.error) throw new Error(ended.error.detail);
console.log(`${ended.data.status}: ${ended.data.result?.final_answer}`);
