"""Kernel source, build logs and tracebacks, read-only."""

import re

from PySide6.QtGui import QColor, QSyntaxHighlighter
from PySide6.QtWidgets import QPlainTextEdit

from ..style.theme import theme, theme_changed
from .basics import named, set_role

_TOKENS = re.compile(
    r"(?P<muted>//.*)|(?P<warning>^\s*#\s*\w+)"
    r"|(?P<accent>\b(?:_{0,2}(?:kernel|global|local|private|constant)|const|restrict|static|inline"
    r"|for|while|if|else|return|typedef|struct|asm|volatile)\b)"
    r"|(?P<good>\b(?:void|(?:u?(?:char|short|int|long)|half|float|double)(?:2|3|4|8|16)?)\b)"
)


class _Highlighter(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        for token in _TOKENS.finditer(text):
            colour = QColor(getattr(theme(), token.lastgroup or "text"))
            self.setFormat(token.start(), len(token[0]), colour)


def code_view(name: str, text: str, *, is_source: bool = False) -> QPlainTextEdit:
    view = set_role(named(QPlainTextEdit(readOnly=True), name), "code")
    view.setTabChangesFocus(True)
    view.setPlainText(text)
    if is_source:
        view.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        theme_changed.connect(_Highlighter(view.document()).rehighlight)
    return view
