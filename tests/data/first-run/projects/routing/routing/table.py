from .address import netmask, parse, parse_network


class Table:
    def __init__(self):
        self._routes = {}
        self._cache = {}

    def add(self, network, interface):
        self._routes[parse_network(network)] = interface
        self._cache.clear()

    def remove(self, network):
        del self._routes[parse_network(network)]
        self._cache.pop(network, None)

    def lookup(self, address):
        """Interface of the most specific matching route, or None."""
        if address not in self._cache:
            self._cache[address] = self._search(parse(address))
        return self._cache[address]

    def _search(self, value):
        for length in range(32, -1, -1):
            key = (value & netmask(length), length)
            if key in self._routes:
                return self._routes[key]
        return None
