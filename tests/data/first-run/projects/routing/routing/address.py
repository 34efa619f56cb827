def parse(text):
    parts = [int(part) for part in text.split(".")]
    if len(parts) != 4 or not all(0 <= part <= 255 for part in parts):
        raise ValueError(f"bad address: {text}")
    return int.from_bytes(bytes(parts), "big")


def netmask(length):
    return (0xFFFFFFFF << (32 - length)) & 0xFFFFFFFF


def parse_network(text):
    base, length = text.split("/")
    return parse(base) & netmask(int(length)), int(length)
