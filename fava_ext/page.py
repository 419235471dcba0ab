"""What the two pages have in common."""

from __future__ import annotations

from pathlib import Path

from fava.core import FavaLedger
from fava.ext import FavaExtensionBase
from flask import Response, request, send_file

HOME = Path(__file__).parent
SCRIPTS = HOME / "static"


def _script(_: FavaExtensionBase) -> Response:
    return send_file(SCRIPTS / request.path.rpartition("/")[2], mimetype="text/javascript")


class Page(FavaExtensionBase):
    has_js_module = True

    def __init__(self, ledger: FavaLedger) -> None:
        # Given no config: Fava's own parsing of a faulty one would take all of Fava down.
        super().__init__(ledger)
        self.endpoints |= {(script.name, "GET"): _script for script in SCRIPTS.glob("*.js")}
        self._path = Path(ledger.beancount_file_path)

    @property
    def extension_dir(self) -> Path:
        return HOME
