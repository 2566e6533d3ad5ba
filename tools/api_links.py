"""Let ``api.md#splinelib.bs`` lead to that name's entry, on whichever page of the reference."""

import json
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms.post_transforms import SphinxPostTransform

OVERVIEW = "chapters/api"
FORWARD = """<script>
(() => {
  const homes = %s;
  function forward() {
    const home = homes[location.hash.slice(1)];
    if (home) location.replace(home + location.search + location.hash);
  }
  addEventListener("hashchange", forward);
  forward();
})();
</script>"""


def _homes(env: BuildEnvironment) -> dict[str, str]:
    return {entry.node_id: entry.docname for entry in env.domaindata["py"]["objects"].values()}


class AimAtEntries(SphinxPostTransform):
    """Re-aim the links that the book's own pages make."""

    default_priority = 5  # before MyST resolves them

    def run(self, **options: Any) -> None:
        """Change the page that each names."""
        homes = _homes(self.env)
        for link in self.document.findall(addnodes.pending_xref):
            if link["reftarget"] == OVERVIEW:
                link["reftarget"] = homes.get(link.get("reftargetid"), OVERVIEW)


def forward_visitors(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Have the overview send on a visitor whose address names an entry."""
    if docname == OVERVIEW:
        homes = {
            anchor: app.builder.get_relative_uri(OVERVIEW, page)
            for anchor, page in _homes(app.env).items()
        }
        doctree += nodes.raw("", FORWARD % json.dumps(homes), format="html")
