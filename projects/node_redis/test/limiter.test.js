import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import test from "node:test";
import Redis from "ioredis";
import { allows } from "../src/limiter.js";

test("refuses the third call in a minute", async (t) => {
  assert.ok(process.env.REDIS_URL, "REDIS_URL is not set");
  const redis = new Redis(process.env.REDIS_URL, { maxRetriesPerRequest: 3 });
  t.after(() => redis.disconnect());
  const caller = randomUUID();
  const answers = [];
  for (let call = 0; call < 3; call++) answers.push(await allows(redis, caller, 2, 60));
  assert.deepEqual(answers, [true, true, false]);
});
