"""An exercise or a cell on a built page, worked as a reader works it."""

import re

PATIENCE = 120_000  # milliseconds, for a machine that is busy with other tests
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


class Box:
    """An editor, whose parts are found by the names that a screen reader gives them."""

    def __init__(self, box):
        self.page, self.box = box.page, box
        self.field = box.get_by_role("textbox")
        self.output = box.get_by_role("log")
        self.solved = box.get_by_text("Solved", exact=True)

    def button(self, action):
        return self.box.get_by_role("button", name=re.compile(rf"^{action}\b"))

    def code(self):
        return self.box.locator(".exercise-paper").text_content()

    def write(self, code):
        self.field.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(code)

    def result(self):
        self.button("Run").wait_for()
        return self.output.text_content()

    def run(self, code):
        self.write(code)
        self.page.keyboard.press("Shift+Enter")
        return self.result()

    def versions(self):
        return self.box.locator(".exercise-versions pre").all_text_contents()

    def download(self):
        with self.page.expect_download() as download:
            self.button("Download my work").click()
        return download.value.path().read_text(encoding="utf-8")


class Editor(Box):
    """A keyboard exercise."""

    def __init__(self, page, number="1.3"):
        field = page.get_by_label(f"Exercise {number}", exact=True)
        super().__init__(page.locator(".exercise-editor").filter(has=field))


class Cell(Box):
    """The first of the chapter's cells whose own code has these words."""

    def __init__(self, page, words):
        self.cell = (
            page.locator(".cell").filter(has=page.locator(".cell_input", has_text=words)).first
        )
        self.books_code = self.cell.locator(".cell_input")
        self.books_output = self.cell.locator(".cell_output")
        super().__init__(self.cell.locator(".exercise-editor"))

    def open(self):
        self.cell.get_by_role("button", name="Edit and run").click()
        return self


def open_page(context, address):
    page = context.new_page()
    page.set_default_timeout(PATIENCE)
    page.goto(address)
    return page


def without_maths(context):
    context.route("**/*mathjax*/**", lambda route: route.abort())  # slow, and not at issue
    return context
