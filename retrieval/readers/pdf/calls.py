"""The pdfium functions that are called for every word or object.

pypdfium2's typed bindings check each argument and wrap each result, which triples the cost of a call. These take and
give handles as plain addresses.
"""

import ctypes
from collections.abc import Callable
from typing import Any

import pypdfium2.raw as pdfium


def _bare(function: Any, result: Any) -> Callable[..., Any]:
    bare = ctypes.cast(function, ctypes.PYFUNCTYPE(result))
    bare.argtypes = None  # type: ignore[assignment]
    return bare


char_object = _bare(pdfium.FPDFText_GetTextObject, ctypes.c_void_p)
char_origin = _bare(pdfium.FPDFText_GetCharOrigin, ctypes.c_int)
char_box = _bare(pdfium.FPDFText_GetLooseCharBox, ctypes.c_int)
char_matrix = _bare(pdfium.FPDFText_GetMatrix, ctypes.c_int)
char_colour = _bare(pdfium.FPDFText_GetFillColor, ctypes.c_int)
char_size = _bare(pdfium.FPDFText_GetFontSize, ctypes.c_double)
char_code = _bare(pdfium.FPDFText_GetUnicode, ctypes.c_uint)
object_font = _bare(pdfium.FPDFTextObj_GetFont, ctypes.c_void_p)
object_mode = _bare(pdfium.FPDFTextObj_GetTextRenderMode, ctypes.c_int)
object_type = _bare(pdfium.FPDFPageObj_GetType, ctypes.c_int)
page_object = _bare(pdfium.FPDFPage_GetObject, ctypes.c_void_p)
form_object = _bare(pdfium.FPDFFormObj_GetObject, ctypes.c_void_p)
