"""The register of built-in corpora."""

from collections.abc import Callable
from typing import NamedTuple

from reuters_tui.corpus import ag_news, demo, reuters, sst
from reuters_tui.corpus.corpus import Corpus
from reuters_tui.corpus.downloads import DownloadFailed, Progress
from reuters_tui.errors import InputError


class Builtin(NamedTuple):
    load: Callable[[Progress | None], Corpus]
    description: str


CORPORA = {
    "reuters": Builtin(reuters.load, "11,228 newswires in 46 very uneven topics"),
    "demo": Builtin(demo.load, "generated newswires in 20 uneven topics; needs no download"),
    "sst5": Builtin(sst.load, "11,855 sentences of film reviews in five grades of sentiment"),
    "ag-news": Builtin(ag_news.load, "127,600 news items in four even classes"),
    "ag-news-subset": Builtin(ag_news.load_subset, "AG News with a part of its training set"),
}


def load_builtin(name: str, progress: Progress | None = None) -> Corpus:
    if name not in CORPORA:
        raise InputError(f'"{name}" is not a built-in corpus. Use one of: {", ".join(CORPORA)}.')
    try:
        return CORPORA[name].load(progress)
    except DownloadFailed as error:
        raise DownloadFailed(f"{error} `reuters-tui run demo` needs no download.") from error
