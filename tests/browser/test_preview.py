"""The preview of an upload, as a visitor corrects it."""

import pytest
from playwright.sync_api import expect

REVIEWS = b"title,review,stars\nSo dull,I left well before the end,1\nA real joy,Go and see it,5\n"


def uploader(visitor, folder):
    visitor.open("pad").page.get_by_text("Upload a file").click()

    def upload(name, data):
        (folder / name).write_bytes(data)
        visitor.page.locator("input[type=file]").set_input_files(folder / name)

    return upload


def test_a_column_is_swapped_and_the_unit_lasts_for_the_next_file(visitor, tmp_path):
    upload, main = uploader(visitor, tmp_path), visitor.main
    upload("films.csv", REVIEWS)
    main.get_by_role("button", name="Remove: review").click()
    expect(main.get_by_role("button", name="Undo my choices")).to_be_visible()
    visitor.settled().choose("Columns to read", "title")
    expect(main).to_contain_text("2 sequences from title, by word")
    main.get_by_role("combobox", name="Split into").select_option(label="Characters")
    expect(main).to_contain_text("2 sequences from title, by character")
    upload("more.csv", b"text,label\nred fox,1\nan owl,0\nblue jay,1\n")
    expect(main).to_contain_text("3 sequences from text, by character")


@pytest.mark.thorough
def test_a_picture_is_called_one_until_the_next_file_is_too_large(visitor, tmp_path):
    upload, alert = uploader(visitor, tmp_path), visitor.main.get_by_role("alert")
    upload("cat.jpg", b"\xff\xd8\xff\xe0\0\x10JFIF\0")
    expect(alert).to_contain_text("This file is a picture")
    expect(visitor.page.get_by_test_id("stFileChip")).to_have_count(0)
    upload("huge.txt", bytes(53_000_000))
    expect(visitor.page.get_by_text("huge.txt: The file is larger than 50 MB")).to_be_visible()
    expect(alert).to_have_count(0)
    expect(visitor.settled().page.get_by_text("huge.txt: The file is larger")).to_be_visible()
