"""Pictures and predictions at addresses. Every store is on loopback."""

import os
import shutil
import ssl
import subprocess
from pathlib import Path

import pytest
import requests

import mlstrat
from mlstrat import Filter, MlstratError, Project
from mlstrat.errors import UnavailableError
from mlstrat.locations import cache_folder
from mlstrat.media import blobs, cache, pictures, stores
from mlstrat.media.allowance import store_of
from mlstrat.paths import confined_to
from tests.helpers import animals, review, with_pictures
from tests.server import Server
from tests.stores import S3Store, WebStore, weed_program


@pytest.fixture(autouse=True)
def no_rest(monkeypatch):
    monkeypatch.setattr(stores, "_REST", 0)


def addressed(folder, count=12):
    return animals(count).assign(image=[f"{folder}/images/{i}.png" for i in range(count)])


def red(project, example):
    return pictures.load(project.picture_file(example)).getpixel((0, 0))[0]


def test_nothing_is_contacted_until_it_is_allowed(empty, web, cli):
    addressed(web.url).to_csv("run.csv", index=False)
    assert "mlstrat stores allow" in cli("import", "run.csv")
    with pytest.raises(UnavailableError, match="until you allow it"):
        red(empty, "e0005")
    empty.categories.add("dark")
    review(empty, 2, lambda example: ["dark"])
    mlstrat.html_report(empty)
    assert web.asked == []
    cli("stores", "allow", f"{web.url}/any/path")
    assert red(empty, "e0005") == 5 and web.url in cli("stores", "list")
    cli("stores", "forget", web.url)
    with pytest.raises(UnavailableError):
        red(empty, "e0006")
    assert web.asked == ["/images/5.png"]


def test_an_allowance_does_not_travel_with_a_project(empty, web, monkeypatch):
    mlstrat.allow_store(web.url)
    empty.import_run(addressed(web.url))
    empty.backup("given")
    monkeypatch.setenv("MLSTRAT_SETTINGS", "someone-elses")
    with pytest.raises(UnavailableError, match="until you allow it"):
        red(Project("given"), "e0000")
    assert web.asked == []


def test_a_redirect_needs_an_allowance_of_its_own(web):
    front = WebStore(".")
    try:
        front.redirect = web.url
        mlstrat.allow_store(front.url)
        with pytest.raises(UnavailableError, match=f"redirects.*{web.url}"):
            pictures.load(f"{front.url}/images/1.png")
        with pytest.raises(UnavailableError, match="redirects"):
            Project("project").import_run(f"{front.url}/run.csv")
        assert web.asked == []
        mlstrat.allow_store(web.url)
        assert pictures.load(f"{front.url}/images/1.png").size == (160, 120)
    finally:
        front.close()


@pytest.mark.parametrize(
    "address", ["photos", "ftp://a", "https://", "http://a:b", "http://a\\@b/", "s3://a b"]
)
def test_what_names_no_store_is_refused(address):
    with pytest.raises(MlstratError, match="names no host or bucket"):
        store_of(address)


def test_a_guest_can_neither_allow_nor_use_a_store(empty, web, tmp_path):
    mlstrat.allow_store(web.url)
    with confined_to(tmp_path):
        with pytest.raises(MlstratError, match="owner"):
            mlstrat.allow_store("s3://photos")
        with pytest.raises(MlstratError, match="guest"):
            empty.import_run(f"{web.url}/run.csv")
        with pytest.raises(MlstratError, match="guest"):
            empty.import_run(".site/run.csv", images=web.url)
        empty.import_run(addressed(web.url))
    assert empty.picture_file("e0000") is None and web.asked == [] and mlstrat.allowed_stores() == [web.url]


def test_typing_the_address_of_predictions_allows_that_file_alone(empty, web, cli):
    assert "no such file" in cli("import", f"{web.url}/none.csv", code=2)
    assert cli("import", f"{web.url}/run.csv?signature=secret", "--json")["run"] == "run"
    assert empty.picture_file("e0003") == f"{web.url}/images/3.png" and mlstrat.allowed_stores() == []
    assert len(web.asked) == 2


@pytest.mark.parametrize("status", [401, 403, 429, 500, 503, "page", "closed"])
def test_a_failing_store_is_no_missing_picture(empty, web, status):
    mlstrat.allow_store(web.url)
    if status == "closed":
        web.close()
    web.status = status if isinstance(status, int) else None
    with pytest.raises(UnavailableError):
        pictures.load(f"{web.url}/images/" + ("" if status == "page" else "1.png"))
    assert cache.size() == 0


def test_only_the_store_can_say_that_a_picture_is_missing(web):
    mlstrat.allow_store(web.url)
    with pytest.raises(MlstratError, match="No picture at") as caught:
        pictures.load(f"{web.url}/none.png")
    assert not isinstance(caught.value, UnavailableError)


def test_daily_work_asks_no_store_and_a_failure_is_not_remembered(empty, web):
    mlstrat.allow_store(web.url)
    shutil.copy(".site/images/0.png", ".site/images/11.png")
    empty.import_run(addressed(web.url), "first")
    empty.import_run(addressed(web.url), "second")
    review(empty, 3)
    empty.labels.propose({"e0000": "dog"})
    empty.labels.accept(["e0000"])
    empty.browse.slices()
    assert not empty.diagnostics.soundness().identical and web.asked == []
    web.status = 503
    with pytest.raises(UnavailableError):
        empty.browse.page(Filter(like="e0000"))
    web.status = None
    assert empty.browse.page(Filter(like="e0000")).cards
    assert empty.diagnostics.soundness(pictures=True).identical == [["e0000", "e0011"]]


def test_a_store_has_the_same_inputs_as_a_folder_only_if_their_bytes_are(empty, web):
    shutil.copytree(".site", ".local")
    empty.import_run(".local/run.csv", "first")
    with pytest.raises(UnavailableError, match="allow"):
        empty.import_run(addressed(web.url), "second")
    mlstrat.allow_store(web.url)
    shutil.copy(".site/images/0.png", ".site/images/1.png")
    with pytest.raises(MlstratError, match="other pictures than the project for 1 example"):
        empty.import_run(addressed(web.url), "second")
    assert empty.runs.names() == ["first"]


def test_a_project_can_be_pointed_at_local_copies(empty, web):
    empty.import_run(addressed(web.url))
    assert empty.view().stores == [web.url]
    empty.runs.point_at(".site")
    assert red(empty, "e0004") == 4 and empty.view().stores == [] and web.asked == []


def test_the_server_answers_at_once_whatever_the_store_does(empty, web):
    mlstrat.allow_store(web.url)
    empty.import_run(addressed(web.url, 13))
    server = Server("open", "--project", empty.path)

    def status(route, example):
        return requests.get(f"{server.url}/api/{empty.id}/{route}?id={example}", timeout=60).status_code

    def outcome(example):
        return next(found for _ in range(60) if (found := status("thumbnail", example)) != 202)

    try:
        web.answering.clear()
        assert [status("picture", "e0000") for _ in range(50)] == [202] * 50
        web.answering.set()
        assert (outcome("e0000"), outcome("e0012")) == (200, 404)
        web.status = 500
        assert (outcome("e0000"), outcome("e0001")) == (200, 502)
    finally:
        server.kill()


def test_the_cache_is_bounded_and_can_be_deleted(web, monkeypatch, cli):
    monkeypatch.setenv("MLSTRAT_CACHE_MB", "1")
    mlstrat.allow_store(web.url)
    for number in range(30):
        Path(f".site/{number}.bin").write_bytes(os.urandom(70_000))
        assert blobs.size(f"{web.url}/{number}.bin") == 70_000 and cache.size() <= 2**20
    assert blobs.size(f"{web.url}/29.bin") and len(web.asked) == 30
    shutil.rmtree(cache_folder())
    assert blobs.sha256(f"{web.url}/29.bin") == blobs.sha256(".site/29.bin") and len(web.asked) == 31
    (cache_folder() / "mine.txt").write_text("stays")
    cli("stores", "clear")
    assert os.listdir(cache_folder()) == ["mine.txt"]


def test_https_checks_the_certificate(web, monkeypatch, unavailable):
    if not shutil.which("openssl"):
        unavailable("openssl is not installed")
    command = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *command.split()], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")
    secure = WebStore(".site", tls=context)
    try:
        mlstrat.allow_store(secure.url)
        with pytest.raises(UnavailableError, match="certificate"):
            pictures.load(f"{secure.url}/images/1.png")
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", "cert.pem")
        assert pictures.load(f"{secure.url}/images/1.png").size == (160, 120)
    finally:
        secure.close()


def test_s3(empty, tmp_path, monkeypatch, cli, unavailable):
    if not weed_program():
        unavailable("SeaweedFS is not installed")
    with_pictures(animals(12), tmp_path / ".site")
    (tmp_path / "weed").mkdir()
    s3 = S3Store(tmp_path / "weed")
    try:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            monkeypatch.delenv(name)
        for name, value in s3.env.items():
            monkeypatch.setenv(name, value)
        files = [*Path(".site/images").iterdir(), Path(".site/run.csv")]
        s3.put("photos", {file.as_posix(): file.read_bytes() for file in files if file.name != "3.png"})

        assert cli("import", "s3://photos/.site/run.csv", "--json")["errors"] == 4
        with pytest.raises(UnavailableError, match="until you allow it"):
            red(empty, "e0005")
        cli("stores", "allow", "s3://photos")
        assert red(empty, "e0005") == 5
        for missing in (empty.picture_file("e0003"), "s3://photos/../other/a.png"):
            with pytest.raises(MlstratError, match="No picture at"):
                pictures.load(missing)
        with pytest.raises(UnavailableError, match="no such bucket"):
            pictures.load(f"{mlstrat.allow_store('s3://other')}/a.png")

        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
        stores._file_system.cache_clear()
        with pytest.raises(UnavailableError, match="credentials"):
            red(empty, "e0006")
    finally:
        s3.close()
    with pytest.raises(UnavailableError, match="not answering"):
        red(empty, "e0007")
    assert red(empty, "e0005") == 5


def signed(web, secret):
    table = addressed(web.url).drop(columns="id")
    return table.assign(
        image=table["image"] + f"?sig={secret}", thumbnail=table["image"] + f"?token={secret}"
    )


def test_a_signature_only_goes_to_its_store(empty, web, cli):
    mlstrat.allow_store(web.url)
    signed(web, "SECRET").to_csv("run.csv", index=False)
    said = cli("import", "run.csv", "--image", "image")
    empty.categories.add("dark")
    review(empty, 2, lambda example: ["dark"])
    cli("tags", "export", "-o", "tags.csv")
    Path(".site/images/3.png").unlink()
    with pytest.raises(MlstratError, match="No picture") as caught:
        red(empty, f"{web.url}/images/3.png")
    shown = [said, mlstrat.html_report(empty), Path("tags.csv").read_text(), empty.labels.export().to_csv()]
    assert "SECRET" not in repr([*shown, str(caught.value)])
    assert web.asked and all(path.endswith("?sig=SECRET") for path in web.asked)
    web.asked.clear()
    assert empty.import_run(signed(web, "FRESH"), "run", image="image").unchanged
    assert red(empty, f"{web.url}/images/11.png") == 11 and web.asked == ["/images/11.png?sig=FRESH"]
    empty.runs.point_at(".site")
    assert empty.picture_file(f"{web.url}/images/11.png").endswith(".site/images/11.png")


@pytest.mark.parametrize("query", ["id={}&sig=SECRET", "key=SECRET{}&sig=SECRET", "sig=SECRET{}"])
def test_addresses_that_differ_only_by_their_query_stay_apart(empty, web, query):
    addresses = [f"{web.url}/get?{query.format(number)}" for number in range(12)]
    empty.import_run(animals(12).drop(columns="id").assign(image=addresses))
    ids = list(empty.labels.export()["id"])
    assert list(map(empty.picture_file, ids)) == addresses and "SECRET" not in repr(ids)
    with pytest.raises(MlstratError, match="no files of one folder"):
        empty.runs.point_at(f"{web.url}/moved")


def test_the_password_for_a_table_is_neither_kept_nor_shown(empty, web, cli):
    address = web.url.replace("://", "://me:SECRET@")
    assert "SECRET" not in cli("import", f"{address}/none.csv?sig=SECRET", code=2)
    assert "SECRET" not in cli("import", f"{address}/run.csv")
    assert empty.picture_file("e0003") == f"{web.url}/images/3.png"
    assert not any(b"SECRET" in file.read_bytes() for file in empty.path.rglob("*") if file.is_file())


def test_a_signed_folder_and_one_that_has_moved(empty, web):
    mlstrat.allow_store(web.url)
    empty.import_run(".site/run.csv", images=f"{web.url}/?sig=X")
    assert empty.picture_file("e0003") == f"{web.url}/images/3.png?sig=X"
    other = Project("other")
    other.import_run(addressed(web.url))
    Path(".site/images").rename(".site/moved")
    other.runs.point_at(f"{web.url}/moved?sig=Y")
    assert other.picture_file("e0003") == f"{web.url}/moved/3.png?sig=Y" and red(other, "e0003") == 3
    other.close()


@pytest.mark.parametrize("reply", [b'{"error": "expired"}', b"<html>Sign in</html>", b""])
def test_an_error_in_place_of_a_picture_is_not_cached(web, reply):
    mlstrat.allow_store(web.url)
    Path(".site/late.png").write_bytes(reply)
    with pytest.raises(UnavailableError, match="in place of the file"):
        pictures.load(f"{web.url}/late.png")
    shutil.copy(".site/images/1.png", ".site/late.png")
    assert pictures.load(f"{web.url}/late.png").size == (160, 120)
