"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

DEFAULT_DB = Path("results.db")

Db = Annotated[Path, Option("--db", metavar="FILE", help="The results file.", readable=False)]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Fits = Annotated[list[int] | None, Argument(metavar="[FIT]...", help="Fits, by their ids.")]
PhaseName = Annotated[str | None, Option("--phase", metavar="NAME", help="A phase's fits.")]
StudyName = Annotated[
    str | None, Option("--study", metavar="NAME", help="Only in this study, if there are several.")
]
Everything = Annotated[bool, Option("--all", help="Every fit.")]
FitId = Annotated[
    int | None, Option("--fit", metavar="ID", help="The fit. Default: the latest test fit.")
]
TestFile = Annotated[
    str | None, Option("--test", metavar="FILE", help="The test part. Default: 20% of each class.")
]
TextColumns = Annotated[
    list[str] | None,
    Option("--text", metavar="COLUMN", help="The text's column. Repeat it to join several."),
]
LabelColumn = Annotated[str | None, Option("--label", metavar="COLUMN", help="The label's column.")]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Train on this Dask cluster.")
]
