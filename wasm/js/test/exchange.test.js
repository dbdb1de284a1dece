import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { newExchange } from "../dist/exchange.js";

const [NO_ANSWER, DEADLINE_PASSED, TOO_LARGE] = [0, 1, 2];
const never = new AbortController().signal;

async function serve(t, handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

const get = (url, more) => ({ method: "GET", url, limit: 1000, ...more });
const statuses = (answers) => answers.map(({ status }) => status);

test("answers keep the order of their requests, with at most eight in flight", async (t) => {
  let [open, mostOpen] = [0, 0];
  const url = await serve(t, async (request, response) => {
    mostOpen = Math.max(mostOpen, ++open);
    const body = Buffer.concat(await request.toArray());
    setTimeout(() => response.end(`${request.headers["x-key"]} ${body}`, () => open--), 40 - body);
  });
  const numbers = Array.from({ length: 20 }, (_, i) => String(i));
  const requests = numbers.map((i) => get(url, { method: "POST", headers: { "X-Key": "k" }, body: btoa(i) }));
  const answers = await newExchange(fetch, 30_000, never)(requests);
  assert.deepEqual(answers.map(({ body }) => String(Buffer.concat(body))), numbers.map((i) => `k ${i}`));
  assert.ok(mostOpen > 1 && mostOpen <= 8, `${mostOpen} in flight`);
});

test("a redirect is not followed, and a long or cut answer is not passed on", async (t) => {
  const paths = [];
  const url = await serve(t, (request, response) => {
    paths.push(request.url);
    if (request.url === "/moved") response.writeHead(302, { Location: "/elsewhere" }).end();
    else if (request.url === "/cut") response.writeHead(200, { "Content-Length": 9 }).write("x", () => response.destroy());
    else response.end("x".repeat(Number(request.url.slice(1))));
  });
  const requests = ["/moved", "/cut", "/1000", "/1001"].map((path) => get(url + path));
  assert.deepEqual(statuses(await newExchange(fetch, 30_000, never)(requests)), [302, NO_ANSWER, 200, TOO_LARGE]);
  assert.ok(!paths.includes("/elsewhere"));
});

test("a silent host uses up its own deadline and no other's", async () => {
  const asked = [];
  const injected = async (url) => (asked.push(url), url.includes("silent") ? new Promise(() => {}) : new Response("ok"));
  const exchange = newExchange(injected, 200, never);
  const requests = [get("http://silent.test/"), get("http://live.test/")];
  const rounds = [];
  while (rounds.at(-1)?.[0] !== DEADLINE_PASSED) rounds.push(statuses(await exchange(requests)));
  assert.ok(rounds.length <= 3 && rounds.every(([, live]) => live === 200), JSON.stringify(rounds));
  asked.length = 0;
  assert.deepEqual(statuses(await exchange(requests)), [DEADLINE_PASSED, 200]);
  assert.deepEqual(asked, ["http://live.test/"]);
});

test("useful answers renew the deadline, and throttled ones do not", async () => {
  for (const [status, last] of [[200, 200], [429, DEADLINE_PASSED]]) {
    const exchange = newExchange(async () => new Response("", { status }), 600, never);
    const seen = [];
    for (let i = 0; i < 7; i++) seen.push(...statuses(await exchange([get("http://node.test/", { delay_ms: 100 })])));
    assert.deepEqual([seen[0], seen.at(-1)], [status, last]);
  }
});

test("cancelling ends a back-off without sending", async () => {
  const cancel = new AbortController();
  let sent = 0;
  const answers = newExchange(() => sent++, Infinity, cancel.signal)([get("http://node.test/", { delay_ms: 600_000 })]);
  cancel.abort();
  assert.deepEqual([statuses(await answers), sent], [[DEADLINE_PASSED], 0]);
});
