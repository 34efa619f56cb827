"""A small model as coder. It is asked only for the forms that it handles well: a few lines, or a function."""

from selfdebug.coders.small.coder import SmallModelCoder
from selfdebug.coders.small.prompt_text import PYTHON_COMMENT_MARKS
from selfdebug.coders.small.sampler import EditSampler

__all__ = ["PYTHON_COMMENT_MARKS", "EditSampler", "SmallModelCoder"]
