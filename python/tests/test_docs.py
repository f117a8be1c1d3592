"""The Python examples in the README and the manual run, and print what they say."""

import doctest
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]
PAGES = [page for page in (ROOT / "README.md", ROOT / "docs/python.md") if page.exists()]


@pytest.mark.filterwarnings("ignore::boolgrow.Notice")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page: Path, plink: tuple[Path, pd.DataFrame], monkeypatch: pytest.MonkeyPatch) -> None:
    """A page's examples share one namespace, and run beside `examples/` and `study.bed`."""
    shutil.copytree(ROOT / "examples", plink[0].parent / "examples")
    monkeypatch.chdir(plink[0].parent)
    namespace: dict[str, object] = {}
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    for kind, code in re.findall(r"^```(python|pycon)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M):
        if kind == "python":
            exec(code, namespace)
            continue
        session = doctest.DocTestParser().get_doctest(code, namespace, page.name, str(page), 0)
        assert not runner.run(session, clear_globs=False).failed
        namespace = session.globs
