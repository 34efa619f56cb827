class Bom:
    def __init__(self):
        self._children = {}

    def define(self, assembly, parts):
        if any(count <= 0 for count in parts.values()):
            raise ValueError("quantities must be positive")
        self._children[assembly] = dict(parts)

    def explode(self, item, quantity=1):
        """Bought-in parts needed to build `quantity` of an item."""
        if item not in self._children:
            return {item: quantity}
        needed = {}
        for child, count in self._children[item].items():
            needed.update(self.explode(child, count * quantity))
        return needed
