"""The Jinja environment, and the filters that keep a user's text from becoming syntax."""

import contextlib
import functools
import json
import re
import shlex
import textwrap
from typing import Any

import jinja2
import yaml
from jinja2.bccache import Bucket

from edgeimg import __version__
from edgeimg.util.paths import TEMPLATES, cache_dir

_FOLDER_VARIABLES = {
    "/bin": "base_bindir",
    "/etc": "sysconfdir",
    "/lib": "nonarch_base_libdir",
    "/sbin": "base_sbindir",
    "/usr/bin": "bindir",
    "/usr/include": "includedir",
    "/usr/lib": "nonarch_libdir",
    "/usr/libexec": "libexecdir",
    "/usr/sbin": "sbindir",
    "/usr/share": "datadir",
    "/var": "localstatedir",
}


class _OptionalCache(jinja2.FileSystemBytecodeCache):
    """A cache of compiled templates, which saves most of a run. If it breaks, it is skipped."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(Exception):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(OSError):
            super().dump_bytecode(bucket)


@functools.cache
def _yaml_scalar(text: str) -> str:
    tag = yaml.resolver.Resolver().resolve(yaml.ScalarNode, text, (True, False))  # type: ignore[no-untyped-call]
    plain = re.fullmatch(r"[A-Za-z0-9.][\w.+:/@-]*(?<!:)", text) and tag.endswith(":str")
    return text if plain else json.dumps(text, ensure_ascii=False)


@functools.cache
def _comment(text: str, hanging: str = "") -> str:
    return textwrap.fill(
        text,
        width=80,
        initial_indent="# ",
        subsequent_indent=f"# {hanging}",
        break_long_words=False,
        break_on_hyphens=False,
    )


def _word_list(words: list[str]) -> str:
    """A BitBake value in the layout of the OpenEmbedded style guide."""
    if len(words) == 1:
        return f'"{words[0]}"'
    return '"\\\n' + "".join(f"    {word} \\\n" for word in words) + '"'


def _in_image(path: str) -> str:
    """A path on the board in OE-Core's variables, which follow usrmerge."""
    for folder, variable in _FOLDER_VARIABLES.items():
        if path.startswith(f"{folder}/"):
            return f"${{{variable}}}{path.removeprefix(folder)}"
    return path


def _systemd_word(text: str) -> str:
    """One word of a unit's ExecStart or Environment."""
    text = text.replace("%", "%%")
    if text == ";":
        return r"\;"
    return text if re.fullmatch(r"[\w%$.,:+/@=-]+", text) else json.dumps(text, ensure_ascii=False)


@functools.cache
def _environment() -> jinja2.Environment:
    cache = cache_dir(f"templates-{__version__}-jinja-{jinja2.__version__}")
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        bytecode_cache=_OptionalCache(str(cache)) if cache else None,
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        comment=_comment,
        in_image=_in_image,
        prefixed=lambda text, prefix: prefix + text,
        shell=shlex.quote,
        systemd=_systemd_word,
        words=_word_list,
        yaml=_yaml_scalar,
    )
    return environment


def render_template(template: str, /, **values: Any) -> str:
    return _environment().get_template(template).render(values)
