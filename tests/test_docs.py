import re
import runpy


def test_the_page_of_tables_follows_the_schema(pytestconfig):
    docs = pytestconfig.rootpath / "docs"
    expected = "\n\n".join(runpy.run_path(docs / "make_tables.py")["paragraphs"]()) + "\n"
    assert (docs / "tables.md").read_text(encoding="utf-8") == expected


def test_links_between_pages_lead_somewhere(pytestconfig):
    pages = [pytestconfig.rootpath / "README.md", *(pytestconfig.rootpath / "docs").glob("*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([^)#:]+)", page.read_text(encoding="utf-8"))]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
