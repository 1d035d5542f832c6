import { createRoot } from 'react-dom/client';
import { shared, takeToken } from './api.js';
import { App } from './app.js';
import './styles/index.css';

if (!shared) {
  takeToken();
  // A new address pasted into an open tab does not load the page again.
  addEventListener('hashchange', () => takeToken() && location.reload());
}
const root = document.getElementById('root');
if (root) createRoot(root).render(<App />);
