"""The manual's links lead somewhere, and its commands run as written and print what it shows."""

import re
import shlex
import shutil
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import typer
from markdown_it import MarkdownIt

from peakscope.cli.parsing import app
from support.command import in_process

CHECKOUT = Path(__file__).parents[1]
PAGES = [CHECKOUT / "README.md", CHECKOUT / "CHANGELOG.md", *sorted(CHECKOUT.glob("docs/*.md"))]
TASKS = [CHECKOUT / "docs" / f"{name}.md" for name in ("check", "comparing", "guide", "fleet")]
MEASURING = ("run", "check", "experiment")


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def inline(page):
    return [child for token in tokens(page) for child in token.children or ()]


def anchors(page):
    headings = [b.content for a, b in pairwise(tokens(page)) if a.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Each as (file, anchor), less those to the web."""
    addresses = (token.attrs.get("href") or token.attrs.get("src") for token in inline(page))
    return [
        ((page.parent / parts.path).resolve() if parts.path else page, parts.fragment)
        for parts in map(urlsplit, filter(None, addresses))
        if not parts.scheme
    ]


def commands(page):
    """Each as (arguments, the output that the page shows)."""
    for block in (token for token in tokens(page) if token.type == "fence"):
        first, _, rest = block.content.partition("\n")
        if first.startswith("$ peakscope "):
            yield shlex.split(first)[2:], rest
        else:
            for line in re.findall(r"^peakscope (.*)", block.content, re.MULTILINE):
                yield shlex.split(line, comments=True), ""


def assert_shows(printed, shown):
    """A line of `…` stands for lines that the page leaves out."""
    for part in shown.split("…\n"):
        assert " ".join(part.split()) in " ".join(printed.split())


@pytest.fixture
def among_the_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(CHECKOUT / "docs" / "examples", tmp_path / "examples"))


def test_no_link_or_anchor_is_dead():
    dead = [
        f"{page.name}: {file.name}#{anchor}"
        for page in PAGES
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert dead == []


def test_the_readme_leads_to_every_page():
    linked = {file for file, _ in links(PAGES[0])}
    assert [page.name for page in PAGES[1:] if page.resolve() not in linked] == []


def test_every_command_takes_the_flags_that_it_is_shown_with():
    known = typer.main.get_group(app).commands
    for page in PAGES:
        for (name, *arguments), _ in commands(page):
            known[name].make_context(name, arguments)


def test_every_flag_is_documented():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    documented = set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", manual))
    missing = [
        (name, parameter.opts)
        for name, command in typer.main.get_group(app).commands.items()
        for parameter in command.params
        if parameter.param_type_name == "option"
        and not documented & {*parameter.opts, *parameter.secondary_opts}
    ]
    assert missing == []


@pytest.mark.usefixtures("among_the_examples")
@pytest.mark.parametrize("page", TASKS, ids=lambda page: page.name)
def test_a_task_runs_as_written(page, qapp):
    """But for measuring, which takes long. test_own_kernel.py runs the page on kernels."""
    quick = [each for each in commands(page) if each[0][0] not in MEASURING]
    assert any(shown for _, shown in quick)
    for arguments, shown in quick:
        done = in_process(*arguments)
        is_gate = any(word.startswith("--fail-on") for word in arguments)
        assert done.returncode == int(is_gate), done.stdout + done.stderr
        assert_shows(done.stdout.replace("\\", "/"), shown)


@pytest.mark.usefixtures("among_the_examples")
def test_the_readme_shows_the_verdict_of_a_real_check():
    [shown] = [shown for arguments, shown in commands(PAGES[0]) if arguments == ["check"]]
    assert_shows(in_process("show", "h100-check.json").stdout, shown)
