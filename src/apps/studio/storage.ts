import { Transform } from 'node:stream';

export const storagePath = '/.surefoot/storage.js';

/**
 * A browser that blocks third-party cookies denies a frame its storage too. The app then gets one that lives in the
 * frame's name, and so outlasts a reload.
 */
export const storageScript = `document.currentScript.remove();
try {
  localStorage.length;
} catch {
  const all = name.startsWith('{') ? JSON.parse(name) : {};
  for (const kind of ['localStorage', 'sessionStorage']) {
    const items = (all[kind] = Object.assign(Object.create(null), all[kind]));
    const save = () => void (window.name = JSON.stringify(all));
    const methods = {
      getItem: (key) => items[key] ?? null,
      setItem: (key, value) => save((items[key] = String(value))),
      removeItem: (key) => save(delete items[key]),
      clear: () => Object.keys(items).forEach(methods.removeItem),
      key: (at) => Object.keys(items)[at] ?? null,
    };
    const value = new Proxy(items, {
      get: (_, key) => (key === 'length' ? Object.keys(items).length : (methods[key] ?? items[key])),
      set: (_, key, item) => !methods.setItem(key, item),
      deleteProperty: (_, key) => !methods.removeItem(key),
    });
    Object.defineProperty(window, kind, { value, configurable: true });
  }
}`;

/** The start of a page, with that script before its own. */
export function withStorage(html: Uint8Array): Buffer {
  const text = Buffer.from(html).toString('latin1');
  return Buffer.from(
    text.replace(/^(?:\xef\xbb\xbf)?(?:.{0,1000}?<!doctype[^>]*>)?/is, `$&<script src="${storagePath}"></script>`),
    'latin1',
  );
}

export function addingStorage(): Transform {
  let chunks = 0;
  return new Transform({
    transform: (chunk, _encoding, done) => done(null, chunks++ === 0 ? withStorage(chunk) : chunk),
  });
}
