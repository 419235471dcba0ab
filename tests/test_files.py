import pytest
from ledgers import paid

from beancount_rag.errors import LedgerError
from beancount_rag.ledger import files
from beancount_rag.ledger.encodings import decoded
from beancount_rag.ledger.errors import lost_entries

MAIN = """option "operating_currency" "EUR"
plugin "beancount.plugins.auto_accounts"
include "years/**/*.bean"
"""
LUNCH = paid("2024-01-05", "Expenses:Café", "12.00 EUR", "Chez Zoé", "Crème brûlée")


@pytest.fixture
def main(tmp_path):
    (tmp_path / "years/2024").mkdir(parents=True)
    (tmp_path / "years/2024/january.bean").write_text(LUNCH, encoding="utf-8")
    (tmp_path / "main.beancount").write_text(MAIN)
    return tmp_path / "main.beancount"


def contents(books):
    places = [(entry.meta["filename"], entry.meta["lineno"]) for entry in books.transactions]
    legs = [(leg.account, leg.number, leg.transaction.narration) for leg in books.legs]
    return books.currency, books.errors, places, legs


@pytest.mark.parametrize(
    "name",
    ["main.beancount", "years/2024/january.bean", "years/2024/may.bean", "years/2025/new.bean"],
)
def test_a_changed_or_newly_matching_file_is_noticed(main, name):
    loaded = files.load(main)
    assert loaded.is_current()
    (main.parent / name).parent.mkdir(exist_ok=True)
    with (main.parent / name).open("a", encoding="utf-8") as file:
        file.write(LUNCH)
    assert not loaded.is_current()
    assert len(files.load(main).books.transactions) == 2


def test_a_deleted_include_is_noticed_and_so_is_its_return(main):
    loaded, included = files.load(main), main.parent / "years/2024/january.bean"
    included.unlink()
    assert not loaded.is_current()
    loaded = files.load(main)
    assert "does not match any files" in files.error_warning(loaded.books)
    included.touch()
    assert not loaded.is_current()


def test_an_unrelated_file_causes_no_reload(main):
    loaded = files.load(main)
    (main.parent / "other.beancount").touch()
    assert loaded.is_current()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1", "utf-16"])
def test_other_encodings_read_like_the_clean_file_and_are_not_rewritten(main, encoding, newline):
    clean = contents(files.load(main).books)
    for file in main.parent.rglob("*.bean*"):
        file.write_text(file.read_text(encoding="utf-8"), encoding=encoding, newline=newline)
    saved = {file: file.read_bytes() for file in main.parent.rglob("*.*")}
    assert contents(files.load(main).books) == clean
    assert {file: file.read_bytes() for file in main.parent.rglob("*.*")} == saved


def test_a_mended_ledger_still_reports_its_errors(main):
    main.write_text(
        f'{MAIN}include "gone.bean"\n2024-02-01 balance Assets:Bank 5 EUR\n', "utf-8-sig"
    )
    messages = [error.message for error in files.load(main).books.errors]
    assert len(messages) == 2
    assert "gone.bean" in messages[0]


@pytest.mark.parametrize(
    ("payee", "encoding", "told"),
    [
        ("El Niño", "cp1252", "Windows-1252"),
        ("Føtex på Nørrebro", "cp1252", "Windows-1252"),
        ("全家便利店", "gbk", "GB18030"),
        ("ローソン", "cp932", "CP932"),
    ],
)
def test_a_guessed_encoding_is_read_and_named(main, caplog, payee, encoding, told):
    text = "; January\n" + paid("2024-01-05", "Expenses:Food", 5, payee).lstrip()
    (main.parent / "years/2024/january.bean").write_text(text, encoding=encoding)
    books = files.load(main).books
    assert (books.errors, books.transactions[0].payee) == ([], payee)
    said = f"january.bean is not UTF-8 text, and is taken to be {told}: save it as UTF-8."
    assert caplog.messages == [said]


@pytest.mark.parametrize(
    ("line", "encoding"),
    [
        ("04.03.2025;DEPÓSITO GARANTÍA;-12,40;EUR\n", "cp1252"),
        ("04.03.2025;Unterstützer JUBILÄUMSPRÄMIE;-12,40;EUR\n", "cp1252"),
        ("; ———— Café ————\n", "cp1252"),
    ],
)
@pytest.mark.parametrize("others", [0, 30])
def test_a_few_letters_among_much_ascii_are_read(line, encoding, others):
    text = paid("2024-01-05", "Expenses:Food", 5, "Shop") * others + line
    assert decoded(text.encode(encoding)) == text


def test_an_accent_is_found_however_late_it_comes():
    text = paid("2024-01-05", "Expenses:Food", 5, "Shop") * 5000 + LUNCH
    assert decoded(text.encode("cp1252")) == decoded(text.encode()) == text


def test_a_file_that_two_editors_saved_is_named_and_its_utf8_is_not_garbled(main):
    later = paid("2024-01-06", "Expenses:Food", 5, "Marché").encode("cp1252")
    (main.parent / "years/2024/january.bean").write_bytes(LUNCH.encode() + later)
    books, line = files.load(main).books, (LUNCH.encode() + later).split(b"\xe9")[0].count(b"\n")
    assert [entry.payee for entry in books.transactions] == ["Chez Zoé"]
    assert lost_entries(books)
    cause = f"january.bean is not UTF-8 text: line {line + 1} is in another encoding than the rest"
    assert cause in files.error_warning(books)


def test_what_is_no_text_is_named():
    with pytest.raises(ValueError, match="line 2 is in no encoding"):
        decoded(bytes(range(256)))


def test_utf16_that_was_cut_short_is_named():
    with pytest.raises(ValueError, match=r"damaged UTF-16 \(truncated data\)"):
        decoded("Café".encode("utf-16")[:-1])


def test_a_config_in_the_wrong_quotes_is_named_without_its_password(main):
    config = '"{"mongo_uri":"mongodb://me:hunter2@localhost"}"'
    main.write_text(f'2024-01-01 custom "fava-extension" "fava_ext" {config}\n')
    assert "mongodb://…@localhost" in files.error_warning(files.load(main).books)


def test_what_cannot_be_read_gets_a_message(main):
    with pytest.raises(LedgerError, match="No such file"):
        files.load(main.parent / "missing.beancount")
    with pytest.raises(LedgerError, match="Cannot read the ledger"):
        files.load(main.parent)
    main.write_text(paid("2024-01-01", "Assets:Coin", "1000000000000000000 WEI"))
    with pytest.raises(LedgerError, match=r"main\.beancount:1: .* more than 18 digits"):
        files.load(main)
