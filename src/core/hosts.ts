/** An entry of a list of hosts: a name, perhaps under a wildcard, or an IPv4 address; then perhaps a port. */
export const hostPattern =
  /^((?:\*\.(?=.+\.))?[a-z\d_](?:[\w.-]*[a-z\d])?)(?::([1-9]\d{0,3}|[1-5]\d{4}|6[0-4]\d{3}|65[0-4]\d\d|655[0-2]\d|6553[0-5]))?$/i;
