"""Prompts, from template files beside the code that sends them."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import jinja2


def render(package: str, template: str, /, **values: object) -> str:
    """Fill in a template from the `prompts` folder of `package`. A value that is missing is an error."""
    return _environment(package).get_template(template).render(values)


@cache
def _environment(package: str) -> "jinja2.Environment":
    import jinja2  # `verify` sends no prompt, and should not wait for this.

    return jinja2.Environment(
        loader=jinja2.PackageLoader(package, "prompts"),
        undefined=jinja2.StrictUndefined,
        autoescape=False,  # nosec B701: a prompt is plain text, and escaping would garble the code in it
        trim_blocks=True,
        lstrip_blocks=True,
    )
