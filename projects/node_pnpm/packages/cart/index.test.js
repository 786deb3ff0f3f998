import assert from "node:assert/strict";
import test from "node:test";
import { total } from "./index.js";

test("adds up a cart", () => {
  assert.equal(total([{ cents: 250, count: 3 }, { cents: 99, count: 1 }]), "8.49");
});
