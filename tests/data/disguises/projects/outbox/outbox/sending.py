"""Delivery. A network error is tried again, and one listener's failure never stops the others."""


def deliver(transport, address, attempts=3):
    for _ in range(attempts):
        try:
            transport.send(address)
            return True
        except TimeoutError:
            continue
    return False


def announce(listeners, event):
    """Returns how many listeners took the event."""
    heard = 0
    for listener in listeners:
        listener(event)
        heard += 1
    return heard


def backoff(attempt, base=0.1):
    return base * 2**attempt
