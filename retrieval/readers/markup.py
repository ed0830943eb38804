"""XML from untrusted files."""

from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element


def parse_xml(data: bytes) -> Element:
    """Entities stay unexpanded, so the file can neither name another nor multiply itself."""
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(data.lstrip(), parser)
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return root


def local_name(element: Element) -> str:
    return etree.QName(element).localname
