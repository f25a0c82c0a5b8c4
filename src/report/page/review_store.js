// What the browser keeps for Review. A list may be long, so it is in IndexedDB. Each mark has a key
// of its own in localStorage, which is written at once, so that no tab can undo another's marks.
const storage = { hasFailed: false };
const markPrefix = (id) => `review.mark.${id}.`;
const lastListKey = "review.last";

// A browser may be full, or set to keep nothing. The work then goes on in this tab alone.
function tryToStore(act) {
  try {
    return act();
  } catch {
    storage.hasFailed = true;
    return undefined;
  }
}

function withLists(mode, act) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("blendspace-review");
    opening.onupgradeneeded = () => opening.result.createObjectStore("lists", { keyPath: "id" });
    opening.onerror = reject;
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("lists", mode);
      const request = act(transaction.objectStore("lists"));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = reject;
      opening.result.close();
    };
  }).catch(() => { storage.hasFailed = true; });
}

// Two hashes of 32 bits, so that the same rows are the same list under any file name.
function idOf(rows) {
  let [a, b] = [0x811c9dc5, rows.length];
  for (const row of rows) {
    const key = keyOf(row);
    for (let i = 0; i < key.length; ++i) {
      a = Math.imul(a ^ key.charCodeAt(i), 0x01000193);
      b = Math.imul(b ^ (b >>> 15) ^ key.charCodeAt(i), 0x5bd1e995);
    }
  }
  return [a, b].map((hash) => (hash >>> 0).toString(36)).join("-");
}

class ReviewList {
  // `isDownload` says that its file had nothing but marked rows.
  constructor({ id, name, rows, isDownload }) {
    Object.assign(this, { id, name, rows, isDownload, marks: new Map(), places: new Map() });
    // An assertion that is listed twice has one mark, at its first place.
    rows.forEach((row, place) => this.places.has(keyOf(row)) || this.places.set(keyOf(row), place));
    tryToStore(() => Object.keys(localStorage).forEach((key) => this.takeUp(key, localStorage.getItem(key))));
  }

  static async stored() {
    return ((await withLists("readonly", (lists) => lists.getAll())) ?? []).map((list) => new ReviewList(list));
  }

  static lastId() {
    return tryToStore(() => sessionStorage.getItem(lastListKey) ?? localStorage.getItem(lastListKey));
  }

  rememberAsLast() {
    tryToStore(() => [sessionStorage, localStorage].forEach((place) => place.setItem(lastListKey, this.id)));
  }

  store() {
    const { id, name, isDownload } = this;
    return withLists("readwrite", (lists) => lists.put({ id, name, isDownload, rows: this.rows.map(({ mark, ...row }) => row) }));
  }

  forget() {
    this.rows.forEach((row) => this.markOf(row) === undefined || this.mark(row, undefined));
    return withLists("readwrite", (lists) => lists.delete(this.id));
  }

  // For an entry of localStorage, which another tab may have written.
  takeUp(key, value) {
    if (!key?.startsWith(markPrefix(this.id))) return;
    const place = Number(key.slice(markPrefix(this.id).length));
    if (value === null) this.marks.delete(place);
    else this.marks.set(place, Number(value));
  }

  has(row) { return this.places.has(keyOf(row)); }

  markOf(row) { return this.marks.get(this.places.get(keyOf(row))); }

  mark(row, mark) {
    const key = markPrefix(this.id) + this.places.get(keyOf(row));
    this.takeUp(key, mark ?? null);
    tryToStore(() => (mark === undefined ? localStorage.removeItem(key) : localStorage.setItem(key, mark)));
  }

  // A file may be older than the marks that are here, so it changes none. Returns how many differ.
  takeMarks(rows) {
    const marked = rows.filter((row) => row.mark !== undefined);
    marked.forEach((row) => this.markOf(row) === undefined && this.mark(row, row.mark));
    return marked.filter((row) => this.markOf(row) !== row.mark).length;
  }
}
