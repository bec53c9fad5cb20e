"""What was typed onto a page: the values of its form fields, and its text boxes (FreeText annotations).

Values are read, not their appearance streams, which may be missing or show only what fits in the box.
"""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2.raw as pdfium

from wenmai.reading.pdf.calls import unchecked
from wenmai.reading.pdf.characters import UNKNOWN, spell
from wenmai.reading.pdf.objects import Box

_UNSEEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_CHOSEN = (pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)

# A paper has hundreds of links.
_get_annotation = unchecked(pdfium.FPDFPage_GetAnnot, pdfium.FPDF_ANNOTATION)
_get_kind = unchecked(pdfium.FPDFAnnot_GetSubtype, ctypes.c_int)
_close = unchecked(pdfium.FPDFPage_CloseAnnot)


class Annotations:
    """One document's. Close it before the document."""

    def __init__(self, document: Any) -> None:
        self._document = document
        # With no script engine and no callbacks, the form can only be read.
        self._callbacks = pdfium.FPDF_FORMFILLINFO(version=2)
        self._form: Any = None

    def close(self) -> None:
        if self._form:
            pdfium.FPDFDOC_ExitFormFillEnvironment(self._form)

    def typed_on(self, page: Any) -> Iterator[tuple[str, Box, bool]]:
        """Each text, its box, and whether it is a field's."""
        has_fields = False
        try:
            for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
                annotation = _get_annotation(page, index)
                kind, text = _get_kind(annotation), ""
                if kind == pdfium.FPDF_ANNOT_FREETEXT:
                    text = _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")
                elif kind == pdfium.FPDF_ANNOT_WIDGET:
                    if not has_fields:
                        self._load_fields(page)
                        has_fields = True
                    text = self._value(annotation)
                rect = pdfium.FS_RECTF()
                is_shown = (
                    text
                    and not pdfium.FPDFAnnot_GetFlags(annotation) & _UNSEEN
                    and pdfium.FPDFAnnot_GetRect(annotation, rect)
                )
                _close(annotation)
                if is_shown:
                    (left, right), (low, high) = (
                        sorted((rect.left, rect.right)),
                        sorted((rect.bottom, rect.top)),
                    )
                    yield text, Box(left, low, right, high), kind == pdfium.FPDF_ANNOT_WIDGET
        finally:
            if has_fields:
                pdfium.FORM_OnBeforeClosePage(page, self._form)

    def _load_fields(self, page: Any) -> None:
        """This also finds the fields that the catalog does not list, as after pages were merged."""
        self._form = self._form or pdfium.FPDFDOC_InitFormFillEnvironment(self._document, self._callbacks)
        pdfium.FORM_OnAfterLoadPage(page, self._form)

    def _value(self, widget: Any) -> str:
        field = (self._form, widget)
        kind = pdfium.FPDFAnnot_GetFormFieldType(*field)
        if kind in _TICKED:
            return "☒" if pdfium.FPDFAnnot_IsChecked(*field) else "☐"
        if kind in _CHOSEN:
            options = range(pdfium.FPDFAnnot_GetOptionCount(*field))
            chosen = [index for index in options if pdfium.FPDFAnnot_IsOptionSelected(*field, index)]
            if chosen:
                return ", ".join(_string(pdfium.FPDFAnnot_GetOptionLabel, *field, index) for index in chosen)
        elif (
            kind != pdfium.FPDF_FORMFIELD_TEXTFIELD
            or pdfium.FPDFAnnot_GetFormFieldFlags(*field) & pdfium.FPDF_FORMFLAG_TEXT_PASSWORD
        ):
            return ""
        return _string(pdfium.FPDFAnnot_GetFormFieldValue, *field)


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    size = getter(*arguments, None, 0)
    buffer = (pdfium.FPDF_WCHAR * (size // 2))()
    getter(*arguments, buffer, ctypes.sizeof(buffer))
    lines = bytes(buffer)[:-2].decode("utf-16-le", "ignore").splitlines()
    spelled = ("".join(spell(ord(character)) for character in line).replace(UNKNOWN, "") for line in lines)
    return "\n".join(" ".join(line.split()) for line in spelled).strip()
