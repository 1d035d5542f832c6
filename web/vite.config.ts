import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { defineConfig, type Plugin } from 'vite';

/** Vite lists the licences of bundled scripts, but not of fonts. */
const fontLicenses: Plugin = {
  name: 'font-licenses',
  generateBundle() {
    for (const font of ['inter', 'jetbrains-mono', 'newsreader']) {
      const source = readFileSync(new URL(`../node_modules/@fontsource-variable/${font}/LICENSE`, import.meta.url));
      this.emitFile({ type: 'asset', fileName: `license-${font}.txt`, source });
    }
  },
};

// One script and one style sheet with the fonts inside: src/apps/studio/page.ts makes a single page of them.
export default defineConfig({
  root: fileURLToPath(new URL('.', import.meta.url)),
  plugins: [fontLicenses],
  logLevel: 'warn',
  build: {
    outDir: '../dist/web',
    emptyOutDir: true,
    assetsInlineLimit: Number.POSITIVE_INFINITY,
    chunkSizeWarningLimit: 1000,
    cssCodeSplit: false,
    cssTarget: ['chrome123', 'firefox120', 'safari17.5'],
    modulePreload: false,
    license: { fileName: 'licenses.md' },
    rolldownOptions: {
      input: fileURLToPath(new URL('src/main.tsx', import.meta.url)),
      output: { codeSplitting: false, entryFileNames: 'studio.js', assetFileNames: 'studio.[ext]' },
      // "use client" in the libraries means nothing to a page without a React server.
      onLog: (level, log, report) => (log.code === 'MODULE_LEVEL_DIRECTIVE' ? undefined : report(level, log)),
    },
  },
});
