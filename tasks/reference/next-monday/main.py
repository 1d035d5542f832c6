import sys
from datetime import date, timedelta

day = date.fromisoformat(sys.argv[1])
print(day + timedelta(days=7 - day.weekday()))
