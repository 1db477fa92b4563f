import assert from "node:assert/strict";
import { test } from "node:test";

import { applyChanges, omitTransient, SettingsStore } from "../../../fm_lab/ui/web/settings_store.js";

test("a null change removes a parameter", () => {
  assert.deepEqual(applyChanges({ k: "3", n: "5" }, { k: null, n: "6" }), { n: "6" });
});

test("changing a list removes the overrides of its elements only", () => {
  assert.deepEqual(applyChanges({ "w.1": "2", "w0.0": "3", w: "1" }, { w: null }), { "w0.0": "3" });
});

test("an override keeps its list", () => {
  assert.deepEqual(applyChanges({ x: "1_2" }, { "x.0": "5" }), { x: "1_2", "x.0": "5" });
});

test("transient parameters stay out of the address", () => {
  assert.deepEqual(omitTransient({ _guess: "1", k: "3" }), { k: "3" });
});

test("a response does not revert the changes made while it was in flight", () => {
  const store = new SettingsStore({});
  store.update({ "x.0": "0,5" });
  assert.deepEqual(store.beginRequest(), { "x.0": "0,5" });
  store.update({ k: "3" });
  store.confirm({ x: "0.5" });
  assert.deepEqual(store.query, { x: "0.5", k: "3" });
  assert.equal(store.isConfirmed, false);
});

test("a reset made while an edit is in flight wins", () => {
  const store = new SettingsStore({ "x.0": "7" });
  store.beginRequest();
  store.update({ x: null });
  store.confirm({ x: "7" });
  assert.ok(store.matches({}));
  assert.ok(!store.matches({ x: "7" }));
});
