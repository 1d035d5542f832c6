import sys

heights = [int(word) for word in sys.stdin.read().split()]
print(sum(max(0, b - a) for a, b in zip(heights, heights[1:])))
