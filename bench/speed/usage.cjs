// Preloaded into the process that is measured.
process.on('exit', () => require('node:fs').writeSync(3, JSON.stringify(process.resourceUsage())));
