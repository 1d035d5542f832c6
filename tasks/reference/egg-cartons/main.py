import sys

print(*divmod(int(sys.argv[1]), 12))
