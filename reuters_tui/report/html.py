"""A report as one HTML file, with no script and nothing to fetch."""

from base64 import b64encode

from jinja2 import Environment, PackageLoader, StrictUndefined

from reuters_tui.report.blocks import Report
from reuters_tui.study.wording import counted, printable


def html_text(report: Report) -> str:
    environment = Environment(
        loader=PackageLoader("reuters_tui.report", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "base64": lambda content: b64encode(content).decode(),
        "counted": counted,
        "printable": printable,
    }
    return environment.get_template("report.html.jinja").render(report=report)
