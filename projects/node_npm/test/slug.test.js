import assert from "node:assert/strict";
import test from "node:test";
import { slug } from "../src/slug.js";

test("drops accents and punctuation", () => {
  assert.equal(slug("Crème brûlée, twice!"), "creme-brulee-twice");
});
