// @ts-check
/** The query parameters of the current page, with the changes that the server has not confirmed yet. */

/** @typedef {Record<string, string>} Query */
/** @typedef {Record<string, string | null>} Changes A null value removes the parameter. */

/**
 * Apply `changes` to `query`. Setting a list also removes the overrides of its elements (`CODE.INDEX`).
 * @param {Query} query
 * @param {Changes} changes
 * @returns {Query}
 */
export function applyChanges(query, changes) {
  const retained = Object.entries(query).filter(([key]) => !(key in changes || key.split(".")[0] in changes));
  const added = Object.entries(changes).filter(([, value]) => value !== null);
  return /** @type {Query} */ (Object.fromEntries([...retained, ...added]));
}

/**
 * @param {Query} query
 * @returns {Query} The parameters that belong in the address: all but the transient ones.
 */
export function omitTransient(query) {
  return Object.fromEntries(Object.entries(query).filter(([key]) => !key.startsWith("_")));
}

export class SettingsStore {
  /** @type {Query} */
  query;
  /** @type {Changes[]} The changes made since `beginRequest`. */
  #unconfirmed = [];

  /** @param {Query} query */
  constructor(query) {
    this.query = query;
  }

  get isConfirmed() {
    return this.#unconfirmed.length === 0;
  }

  /** @param {string} key */
  hasUnconfirmedChange(key) {
    return this.#unconfirmed.some((changes) => key in changes || key.split(".")[0] in changes);
  }

  /** @param {Changes} changes */
  update(changes) {
    this.query = applyChanges(this.query, changes);
    this.#unconfirmed.push(changes);
  }

  /** @returns {Query} The parameters to send. */
  beginRequest() {
    this.#unconfirmed = [];
    return this.query;
  }

  /**
   * Adopt the server's canonical form of the request, and replay the changes made since it was sent.
   * @param {Query} canonicalQuery
   */
  confirm(canonicalQuery) {
    this.query = this.#unconfirmed.reduce(applyChanges, canonicalQuery);
  }

  /**
   * @param {Query} query
   * @returns {boolean} Whether `query` equals the store's.
   */
  matches(query) {
    const keys = Object.keys(query);
    return keys.length === Object.keys(this.query).length && keys.every((key) => query[key] === this.query[key]);
  }
}
