export const style = `
:root { color-scheme: light dark; --page: #fff; --ink: #1b1f24; --soft: #57606a; --rule: #d8dee4; --warn: #fff4d6 }
@media (prefers-color-scheme: dark) {
  :root { --page: #14171b; --ink: #e6e9ed; --soft: #a0a9b4; --rule: #333a43; --warn: #3d3212 }
}
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif }
main { max-width: 860px; margin: 0 auto; padding: 32px 16px 64px; overflow-wrap: break-word }
h1 { font-size: 26px; margin: 0 }
h2 { font-size: 19px; margin: 40px 0 4px }
h3 { font-size: 15px; margin: 22px 0 4px }
.note { color: var(--soft); margin: 0 0 12px }
.warning { background: var(--warn); padding: 10px 14px; border-radius: 6px }
.scroll { overflow-x: auto; margin: 12px 0 }
svg { display: block; font-variant-numeric: tabular-nums }
table { border-collapse: collapse; width: 100%; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: 6px 10px; border-bottom: 1px solid var(--rule); text-align: left; font-weight: 400 }
thead th { color: var(--soft); font-size: 13px; vertical-align: bottom }
tbody th { font-weight: 600 }
.figure { text-align: right }
td.figure { white-space: nowrap }
details { margin: 12px 0 }
details details { margin-left: 20px; color: var(--soft) }
summary { cursor: pointer; font-weight: 600 }
`;
