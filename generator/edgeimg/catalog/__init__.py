"""Boards, BSP releases, accelerators and licences, read from machines/."""

from edgeimg.catalog.formats import Accelerator, Board, License, Release
from edgeimg.catalog.loader import Catalog

__all__ = ["Accelerator", "Board", "Catalog", "License", "Release"]
