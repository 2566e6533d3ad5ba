"""Offer the reference as plain Markdown, with each entry written out as ``help`` would show it."""

import inspect
import re
from pathlib import Path

from sphinx.application import Sphinx

from tools.api_reference import LISTING, listed_names, members_of, public_names
from tools.look_ups import bare_signature
from tools.reader_copies import install_note

EXAMPLE = re.compile(r":::\{example\} (?P<name>\S+)\n(?P<body>.*?)\n:::\n", re.DOTALL)
LINK_TO_PAGE = re.compile(r"\[([^\]]*)\]\([\w-]+\.(?:md|ipynb)[^)]*\)")
ROLE = re.compile(r":\w+:`~?([^`]*)`|``([^`]*)``")


def write_reference_downloads(app: Sphinx, error: Exception | None) -> None:
    """Replace the sources that the download button points at. The overview's holds every page."""
    folder, offered = Path(app.srcdir, "chapters"), Path(app.outdir, "_sources", "chapters")
    if error or not (offered / "api.md").exists():
        return
    names = re.findall(r"\((api-[\w-]+\.md)\)", (folder / "api.md").read_text(encoding="utf-8"))
    texts = {name: written_out(folder / name) for name in ["api.md", *names]}
    texts["api.md"] = "\n".join(texts.values())
    for name, text in texts.items():
        title, rest = text.split("\n", maxsplit=1)
        (offered / name).write_text(f"{title}\n\n{install_note()}\n{rest}", encoding="utf-8")


def written_out(page: Path) -> str:
    """A page of the reference, with no directives left in it."""
    source = page.read_text(encoding="utf-8")
    examples = {example["name"]: example["body"] for example in EXAMPLE.finditer(source)}

    def entry(name: str, member: object, heading: str) -> str:
        call = name.rpartition(".")[2] + bare_signature(member) if callable(member) else ""
        words = ROLE.sub(lambda role: f"`{role[1] or role[2]}`", inspect.getdoc(member) or "")
        is_result = inspect.isclass(member) and "Parameters\n" not in words
        text = words if is_result else f"{call}\n\n{words}".strip()
        parts = [f"{heading} `{name}`", f"```text\n{text}\n```", examples.get(name, "")]
        return "\n\n".join(filter(None, parts))

    def entries(listing: re.Match[str]) -> str:
        module, parts = listing["module"], []
        members = listed_names(module, listing["names"].split(), page.parent)
        if listing["summary"]:
            return ", ".join(f"`{name}`" for name in public_names(module))
        for name, member in members.items():
            parts.append(entry(f"{module}.{name}", member, "###"))
            for own, owner in members_of(member).items() if inspect.isclass(member) else ():
                if owner is member:
                    parts.append(entry(f"{module}.{name}.{own}", getattr(member, own), "####"))
        return "\n\n".join(parts)

    text = LISTING.sub(entries, LINK_TO_PAGE.sub(r"\1", EXAMPLE.sub("", source)))
    return re.sub(r"\n{3,}", "\n\n", text)
