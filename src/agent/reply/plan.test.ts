import { expect, it } from 'vitest';
import { readPlannedFiles } from './plan.js';

it.each([
  '- `main.py`: starts\r\n- **app/db.py** - stores\r\n- 3.9 is needed\r\n- os.path: joins\r\n- https://x.org/a.py\r\nIt writes out.json too.',
  '## Data\n- notes.json: saved\n## Files\n1. main.py: starts\n2. app/db.py (stores)\n## Later\n- x.py: no',
  '| File | Purpose |\n|---|---|\n| main.py | starts |\n| `app/db.py` | stores |',
  '```\ntool/\n├── main.py  # starts\n└── app/\n    └── db.py  # stores\n```',
])('reads the files of %j', (plan) => {
  expect(readPlannedFiles(plan)).toEqual([
    { path: 'main.py', purpose: 'starts' },
    { path: 'app/db.py', purpose: 'stores' },
  ]);
});
