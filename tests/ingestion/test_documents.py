import io
import struct
import zipfile

import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from label_media import limits
from tests.support import files
from tests.support.api import download

W = nsdecls("w")
LONG = (
    "都江堰位于四川省成都平原西部的岷江上，是战国时期蜀郡太守李冰父子主持修建的大型水利工程，"
    "两千多年来一直发挥着防洪灌溉的作用。"
)


def read(company, content, name):
    """The canonical text, and each unit's text, page and headings."""
    source = company.source(content, name)
    assert source["ingestStatus"] == "COMPLETED", source
    whole, units = download(source["contentUrl"]).decode(), company.units(source)
    assert all(whole.startswith(unit["text"], unit["start"]) for unit in units)
    assert "".join("".join(unit["text"] for unit in units).split()) == "".join(whole.split())
    return whole, [(unit["text"].strip(), unit["page"], unit["headingPath"]) for unit in units]


def paragraphs(company, content, name):
    return read(company, content, name)[0].strip().split("\n\n")


def test_markdown_keeps_its_marks_and_gives_heading_paths(company):
    text = "---\ntitle: x\n---\n# 手册\n\n## *安装* `pip`\n\n先装。\n\n```sh\n# no heading\n```\n\n"
    text += "用法\n----\n再用。\n\n# 附录\n完。\n"
    whole, units = read(company, text, "a.md")
    assert whole == text
    assert units == [
        ("---\ntitle: x\n---", None, None),
        ("# 手册\n\n## *安装* `pip`\n\n先装。\n\n```sh\n# no heading\n```", None, ["手册", "安装 pip"]),
        ("用法\n----\n再用。", None, ["手册", "用法"]),
        ("# 附录\n完。", None, ["附录"]),
    ]


def test_html_gives_the_words_that_a_browser_shows(company):
    page = """<?xml version="1.0" encoding="gbk"?><html><head><meta charset="gbk"><title>标签页</title>
        <style>p {}</style><script>let a = "<p>不显示</p>"</script></head><body><!-- 注释 -->
        <h1>都江<b>堰</b></h1><p>位于
           四川省 &amp; <i>岷江</i>上<br>10<sup>6</sup>&nbsp;m<p hidden>不显示<p style="display: none">不显示</p>
        <h2>数据</h2><table><tr><th colspan=2>名称<th>年<tr><td rowspan=2>甲<td><p>乙<p>丙<td>1<tr><td>丁<td>2</table>
        <ul><li>one
        item<li>two</ul><pre>a\n  b</pre>尾"""
    assert read(company, page.encode("gbk"), "a.html")[1] == [
        ("都江堰\n\n位于四川省 & 岷江上\n10^6 m", None, ["都江堰"]),
        ("数据\n\n名称 |  | 年\n甲 | 乙 丙 | 1\n| 丁 | 2\n\none item\n\ntwo\n\na\n  b\n\n尾", None, ["都江堰", "数据"]),
    ]


def test_html_that_is_laid_out_in_a_table_or_nested_deep_loses_nothing(company):
    page = (
        "<table><tr><td>Menu<td><h1>Title</h1><p>Body</table>"
        + "<div>" * 5000
        + "Deep"
        + "</div>" * 5000
        + "End</html><p>After"
    )
    assert paragraphs(company, page, "a.htm") == ["Menu", "Title", "Body", "Deep", "End", "After"]


def test_word_gives_paragraphs_and_tables_in_reading_order(company):
    def fill(document):
        document.add_heading("合同", 0)
        document.add_heading("价格", 1)
        document.add_paragraph("表前。")
        table = document.add_table(2, 3)
        table.cell(0, 0).merge(table.cell(0, 1)).text = "名称"
        table.cell(0, 2).text, table.cell(1, 0).text, table.cell(1, 2).text = "单价", "甲\n乙", "5"
        table.cell(1, 1).add_table(1, 1).cell(0, 0).text = "内表"
        document.add_paragraph("表后。")
        document.add_heading("期限", 1)
        document.add_paragraph("一年。")

    assert read(company, files.word(fill), "a.docx")[1] == [
        ("合同\n\n价格\n\n表前。\n\n名称 |  | 单价\n甲 乙 | 内表 | 5\n\n表后。", None, ["合同", "价格"]),
        ("期限\n\n一年。", None, ["合同", "期限"]),
    ]


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def test_word_gives_what_its_reader_sees(company):
    def numbered(depth, text):
        return f'<w:p><w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="90"/></w:numPr></w:pPr>{run(text)}</w:p>'

    def level(depth, start, style, label):
        return f"""<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{style}"/>
            <w:lvlText w:val="{label}"/></w:lvl>"""

    def fill(document):
        box = f"<w:txbxContent><w:p>{run('文本框')}</w:p></w:txbxContent>"
        body = f"""<w:body {W} xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">
            <w:p>{run("金额")}<w:del><w:r><w:delText>五</w:delText></w:r></w:del><w:ins>{run("八")}</w:ins>
              <w:smartTag>{run("万")}</w:smartTag>{run("隐藏", "<w:vanish/>")}
              <w:r><w:footnoteReference w:id="7"/></w:r></w:p>
            <w:sdt><w:sdtContent><w:p>{run("10")}{run("6", '<w:vertAlign w:val="superscript"/>')}
              </w:p></w:sdtContent></w:sdt>
            <w:p><w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r></w:p>
            {numbered(0, "甲")}{numbered(1, "乙")}{numbered(1, "丙")}{numbered(0, "丁")}{numbered(1, "戊")}</w:body>"""
        document.element.body.extend(parse_xml(body))
        levels = level(0, 10, "chineseCountingThousand", "第%1条") + level(1, 4, "lowerRoman", "(%2)")
        document.part.numbering_part.element.extend(
            parse_xml(
                f"""<w:numbering {W}><w:abstractNum w:abstractNumId="90">{levels}</w:abstractNum>
                <w:num w:numId="90"><w:abstractNumId w:val="90"/></w:num></w:numbering>"""
            )
        )
        notes = f'<w:footnotes {W}><w:footnote w:id="7"><w:p>{run("含税")}</w:p></w:footnote></w:footnotes>'
        document.part.relate_to(
            Part(PackURI("/word/footnotes.xml"), "application/xml", notes.encode()),
            "http://schemas.openxmlformats.org/officeDocument/2006/relationships/footnotes",
        )

    assert paragraphs(company, files.word(fill), "a.docx") == [
        *("金额八万[1]", "10^6", "文本框"),
        *("第十条 甲", "(iv) 乙", "(v) 丙", "第十一条 丁", "(iv) 戊", "[1] 含税"),
    ]


def test_a_chinese_pdfs_sentences_are_whole_also_across_pages(company):
    def page(number, *lines):
        return [(60, 770, "某某公司内部资料", 9), *lines, (280, 30, f"第 {number} 页", 9)]

    content = files.pdf(
        page(
            1,
            (60, 730, "1 概况", 16),
            *files.wrapped(LONG, 40),
            *files.wrapped(LONG + LONG[:18], 40, y=150),
            (60, 100, "1 脚注。", 8),
        ),
        page(2, *files.wrapped(LONG[18:] + "此句在第二页。", 40)),
        page(3, (60, 730, "1.1 现状", 16), (60, 700, "甲方：某公司"), (60, 682, "乙方：某人")),
        bookmarks=[("概况", 0, 1), ("现状", 1, 3)],
    )
    assert read(company, content, "a.pdf")[1] == [
        (f"1 概况\n\n{LONG}\n\n{LONG}{LONG}", 1, ["1 概况"]),
        ("此句在第二页。", 2, ["1 概况"]),
        ("1 脚注。", 1, ["1 概况"]),
        ("1.1 现状\n\n甲方：某公司\n\n乙方：某人", 3, ["1 概况", "1.1 现状"]),
    ]


def test_a_pdf_in_two_columns_with_hyphens_and_a_power(company):
    left = ["A well-known river had an irri-", "gation system that was well-", "known and watered the plain of"]
    right = ["Chengdu for many hundreds of dry", "years."]
    lines = [(x, 700 - 14 * row, text) for x, column in ((50, left), (320, right)) for row, text in enumerate(column)]
    assert paragraphs(company, files.pdf([*lines, (320, 600, "About 10"), (377.6, 604, "6", 8)]), "a.pdf") == [
        "A well-known river had an irrigation system that was well-known and watered the plain of Chengdu for many "
        "hundreds of dry years.",
        "About 10^6",
    ]


def test_a_scanned_page_among_good_ones_is_named(company):
    scan = files.quarters()
    source = company.source(
        files.pdf([(60, 700, "One.")], scan, [], [scan, (400, 20, "Scanned by a phone")], [(60, 700, "Five.")]), "a.pdf"
    )
    assert source["ingestStatus"] == "PARTIAL_FAILED"
    assert [(warning["code"], warning["page"]) for warning in source["warnings"]] == [
        ("PAGE_SCANNED", 2),
        ("PAGE_SCANNED", 4),
    ]
    assert [(unit["text"].strip(), unit["page"]) for unit in company.units(source)] == [("One.", 1), ("Five.", 5)]


def with_declared_size(content, size):
    """Of the document's own part, in the archive's directory."""
    place = content.rindex(b"word/document.xml") - 22
    return content[:place] + struct.pack("<I", size) + content[place + 4 :]


def zipped(**parts):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return content.getvalue()


WORDS = files.word(lambda document: document.add_paragraph("Words."))
PAGE = [(60, 700, "Words.")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scan.pdf", files.pdf(files.quarters()), "scanned"),
        ("locked.pdf", files.pdf(PAGE, encrypt="secret"), "encrypted"),
        ("blank.pdf", files.pdf([]), "empty"),
        ("cut.pdf", files.pdf(PAGE)[:300], "corrupt"),
        ("text.pdf", b"Just words.", "is not a PDF"),
        ("word.pdf", WORDS, "not"),
        ("nothing.pdf", b"", "empty"),
        ("old.docx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "encrypted, or is an old .doc"),
        ("cut.docx", WORDS[:-200], "corrupt"),
        ("archive.docx", zipped(a="b"), "is not a Word document"),
        ("pdf.docx", files.pdf(PAGE), "holds application/pdf"),
        ("blank.docx", files.word(lambda _: None), "empty"),
        ("scan.docx", files.word(lambda document: document.add_picture(io.BytesIO(files.saved()))), "only pictures"),
        ("bomb.docx", with_declared_size(WORDS, 501 * 2**20), "500 MiB"),
        ("understated.docx", with_declared_size(WORDS, 100), "corrupt"),
        ("scripts.html", b"<script>draw()</script>", "empty"),
        ("workbook.csv", zipped(**{"xl/workbook.xml": "x"}), "spreadsheetml"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_document_fails_with_its_cause(company, name, content, cause):
    source = company.source(content, name)
    assert (source["ingestStatus"], source["unitCount"]) == ("FAILED", 0)
    assert cause in source["errorMessage"]


def test_the_limits_on_pages_and_characters(company, monkeypatch):
    assert "5,001 pages" in company.source(files.pdf(*[[]] * 5001), "a.pdf")["errorMessage"]
    monkeypatch.setattr(limits, "MAX_CHARS", 5)
    for name, content in {
        "a.txt": "Words.",
        "a.md": "Words.",
        "a.html": "Words.",
        "a.pdf": files.pdf(PAGE),
        "a.docx": WORDS,
    }.items():
        assert "limit of 5 characters" in company.source(content, name)["errorMessage"], name
    assert company.source("Words")["ingestStatus"] == "COMPLETED"
