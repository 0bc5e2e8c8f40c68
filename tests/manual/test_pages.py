"""What the manual says, beyond the samples that manual_samples runs."""

import re
import unittest

from samples import ERROR_MARK, ROOT, all_samples, as_source
from support import LAMBENT_CXX, CommandTest, run

PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]


def anchors(page):
    return {
        re.sub(r"[^\w\- ]", "", title).lower().replace(" ", "-")
        for title in re.findall(r"(?m)^#+ (.*)", page.read_text())
    }


class Pages(CommandTest):
    def test_wrong_samples_get_the_errors_that_they_quote(self):
        samples = [sample for sample in all_samples() if ERROR_MARK in sample.code]
        quoted = [text for sample in samples for text in re.findall(ERROR_MARK + "(.*)", sample.code)]
        result = run(
            LAMBENT_CXX,
            "-I",
            ROOT / "tests",
            "-c",
            "-o/dev/null",
            "-fno-caret-diagnostics",
            "-xc++",
            "-",
            stdin=as_source(samples),
        )
        self.fails(result, *quoted)
        self.assertEqual(result.stderr.count("error: "), len(quoted), result.stderr)

    def test_each_error_that_the_compiler_is_tested_for_is_listed(self):
        page = (ROOT / "docs" / "reference" / "compile-errors.md").read_text()
        listed = [re.escape(text).replace("X", ".*") for text in re.findall(r"(?m)^\| `(.*?)` \|", page)]
        tests = "".join(path.read_text() for path in (ROOT / "tests" / "compiler" / "lit" / "errors").glob("*.cpp"))
        messages = re.findall(r"error: the kernel (.*)", self.all_errors())
        self.assertGreaterEqual(len(messages), tests.count("expected-error") // 2)
        for message in messages:
            self.assertTrue(any(re.match(pattern, message) for pattern in listed), message)

    def all_errors(self):
        sources = (ROOT / "tests" / "compiler" / "lit" / "errors").glob("*.cpp")
        return "".join(run(LAMBENT_CXX, "-ferror-limit=0", "-c", "-o/dev/null", path).stderr for path in sources)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
                target = page.parent / path if path else page
                self.assertTrue(
                    target.exists() and (not anchor or anchor in anchors(target)), (page.name, path, anchor)
                )


if __name__ == "__main__":
    unittest.main()
