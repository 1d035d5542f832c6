import sys
from pathlib import Path

rota = Path(sys.argv[1])
names = rota.read_text().splitlines()
if not names:
    print("nobody")
    sys.exit(1)
print(names[0])
rota.write_text("\n".join(names[1:] + names[:1]) + "\n")
