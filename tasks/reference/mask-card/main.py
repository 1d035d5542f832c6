import sys

digits = sys.argv[1]
print(digits[-4:].rjust(len(digits), "*"))
