import json
import shlex
import sys

print(json.dumps(shlex.split(sys.stdin.read())))
