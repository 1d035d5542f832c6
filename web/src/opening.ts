// The first thing that runs, so that the server reads the opening view's data while the rest of the app loads.
import { askEarly, runsPath, shared, takeToken } from './api.js';

if (!shared) {
  takeToken();
  // A new address pasted into an open tab does not load the page again.
  addEventListener('hashchange', () => takeToken() && location.reload());
  const route = location.hash.slice(1);
  if (/^\/runs\/[\w-]+$/.test(route)) for (const path of [`${route}/conversation`, route]) askEarly(path);
  else if (['', '/', '/runs'].includes(route) && !sessionStorage.getItem('place:list'))
    askEarly(runsPath({ q: '', state: '', offset: 0 }));
}
