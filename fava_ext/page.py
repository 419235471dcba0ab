"""What the pages have in common."""

from __future__ import annotations

from pathlib import Path

from fava.core import FavaLedger
from fava.ext import FavaExtensionBase
from flask import Response, request, send_file

from fava_ext.misread import encoding_faults

HOME = Path(__file__).parent
SCRIPTS = HOME / "static"


def _script(_: FavaExtensionBase) -> Response:
    return send_file(SCRIPTS / request.path.rpartition("/")[2], mimetype="text/javascript")


class Page(FavaExtensionBase):
    """One of our pages. It serves the scripts that all of them share."""

    has_js_module = True

    def __init__(self, ledger: FavaLedger) -> None:
        # Given no config: Fava's own parsing of a faulty one would take all of Fava down.
        super().__init__(ledger)
        self.endpoints |= {(script.name, "GET"): _script for script in SCRIPTS.glob("*.js")}
        self._path = Path(ledger.beancount_file_path)

    @property
    def encoding_notice(self) -> str | None:
        """Why Fava's own reports may hold less than this page does."""
        faults = encoding_faults(self.ledger.load_errors, self.ledger.options)
        effect = "Until then Fava's own reports, its Query page and its entry links lack entries."
        return " ".join([*faults, effect]) if faults else None

    @property
    def extension_dir(self) -> Path:
        """Where Fava looks for the page's template and script."""
        return HOME
