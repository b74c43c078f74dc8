"""Every text in the sources has a translation with the same placeholders.

Usage: translations_test.py FILE.ts LUPDATE ARGUMENT...
"""

import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

TRANSLATIONS, *LUPDATE = sys.argv[1:]


def placeholders(text):
    fields = [re.sub(r"^\{\d*", "{", field) for field in re.findall(r"\{[^}]*\}", text)]
    return sorted(re.findall(r"%[\dvmp]|\*\.\w+", text) + fields)


def messages(path):
    return {
        (context.findtext("name"), message.findtext("source")): message.find("translation")
        for context in ElementTree.parse(path).iter("context")
        for message in context.iter("message")
    }


class Translations(unittest.TestCase):
    def test_it_has_the_texts_of_the_sources(self):
        with tempfile.TemporaryDirectory() as folder:
            updated = shutil.copy(TRANSLATIONS, Path(folder))
            subprocess.run([*LUPDATE, updated], check=True, capture_output=True)
            self.assertEqual(
                set(messages(updated)), set(messages(TRANSLATIONS)), "build the target `translations`"
            )

    def test_each_is_finished_and_keeps_its_placeholders(self):
        self.assertGreater(len(messages(TRANSLATIONS)), 0)
        for (context, source), translation in messages(TRANSLATIONS).items():
            with self.subTest(source):
                self.assertRegex(context, r"^ks$|^ks::ui::\w+$", "the window would never look there")
                self.assertTrue(translation.text and translation.get("type") is None)
                self.assertEqual(placeholders(source), placeholders(translation.text))
                # fmt refuses a mix of numbered fields and others.
                self.assertLess(len({n == "" for n in re.findall(r"\{(\d*)", translation.text)}), 2)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
