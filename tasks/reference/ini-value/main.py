import configparser
import sys

path, section, key = sys.argv[1:]
parser = configparser.ConfigParser(interpolation=None)
parser.read(path)
if not parser.has_option(section, key):
    sys.exit(1)
print(parser[section][key])
