import itertools
import json
import sys
from pathlib import Path

store = Path("coats.json")
hooks = json.loads(store.read_text()) if store.exists() else {}
command, argument = sys.argv[1:]
if command == "leave":
    hook = next(str(number) for number in itertools.count(1) if str(number) not in hooks)
    hooks[hook] = argument
    print(hook)
elif argument in hooks:
    print(hooks.pop(argument))
else:
    print("empty")
    sys.exit(1)
store.write_text(json.dumps(hooks))
