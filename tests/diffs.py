from selfdebug.workspace import diff


def edited(result):
    """The indented lines that a repair removed and added."""
    return [line for line in diff(result.change).split("\n") if line[:1] in "+-" and line[1:4] == "   "]
