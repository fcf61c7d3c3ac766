"""Audio: finding it, reading it, and what a project of clips leaves out."""

import io
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

from mlstrat import Filter, MlstratError, html_report, limits
from mlstrat.media import clips
from tests.helpers import animals, answers, review, with_pictures
from tests.sounds import tone, with_clips


def kinds(project):
    return {field.kind for card in project.browse.page(Filter()).cards for field in card.inputs}


@pytest.mark.parametrize("ending", ["wav", "flac", "mp3", "ogg"])
def test_a_waveform_shows_where_the_sound_is(ending):
    soundfile.write(f"a.{ending}", tone(0, seconds=10), 16_000)
    wave = clips.waveform(f"a.{ending}", 40)
    assert min(wave.peaks[:20]) > 80 and max(wave.peaks[21:]) < 5
    assert (wave.seconds, wave.rate, wave.loudest) == pytest.approx((10, 16_000, 0.5), abs=0.1)
    assert clips.for_browser(f"a.{ending}")[0] == Path(f"a.{ending}").read_bytes()


def test_an_encoding_that_browsers_lack_becomes_a_plain_wav():
    soundfile.write("a.wav", tone(0), 16_000, "DOUBLE")
    content, media_type = clips.for_browser("a.wav")
    assert (media_type, soundfile.info(io.BytesIO(content)).subtype) == ("audio/wav", "PCM_16")
    assert soundfile.read(io.BytesIO(content))[0] == pytest.approx(tone(0), abs=1e-4)


def test_a_bad_clip_is_named_with_its_cause(monkeypatch):
    Path("text.wav").write_text("no sound")
    soundfile.write("empty.wav", np.zeros(0), 8000)
    soundfile.write("long.flac", np.zeros(9000), 8000)
    soundfile.write("large.wav", np.zeros(9000), 8000)
    monkeypatch.setattr(limits, "SAMPLES", 8000)
    monkeypatch.setattr(limits, "MEDIA_BYTES", 10_000)
    causes = {
        "gone.wav": "No clip",
        "text.wav": "Not a readable",
        "empty.wav": "empty",
        "long.flac": "samples",
    }
    for name, cause in (causes | {"large.wav": "Larger than"}).items():
        with pytest.raises(MlstratError, match=f"{cause}.*{name}"):
            clips.waveform(name, 40)


def test_clips_are_recognised_and_go_through_exports_and_back(empty, tmp_path, cli):
    file = with_clips(animals(24).drop(columns="id"), tmp_path)
    (tmp_path / "clips/3.ogg").unlink()
    said = cli("import", file)
    assert 'audio: "audio"' in said and "1 clip missing" in said and "picture" not in said
    assert kinds(empty) == {"audio"} and empty.view().has_clips and not empty.view().has_pictures
    empty.categories.add("noisy")
    review(empty, 3, lambda example: ["noisy"])
    sheet = empty.tags.export()
    assert "audio" in sheet and "image" not in sheet
    sheet.to_csv("sheet.csv", index=False)
    cli("tags", "import", "sheet.csv")
    assert "audio" not in [category.name for category in empty.categories.all()]
    assert "clips/" in html_report(empty)


def test_a_column_without_endings_is_named(empty, tmp_path, cli):
    with_clips(animals(8), tmp_path)
    animals(8).assign(take=range(8)).to_csv("takes.csv", index=False)
    assert cli("import", "takes.csv", "--audio", "take", "--json")["missing_images"] == 0
    assert Path(empty.picture_file("e0002")) == tmp_path / "clips/2.mp3" and kinds(empty) == {"audio"}
    assert "not both" in cli("import", "takes.csv", "--audio", "take", "--image", "id", code=2)


def test_clips_are_found_by_id(empty, tmp_path):
    with_clips(animals(8), tmp_path)
    empty.import_run(animals(8).assign(id=range(8)), images="clips")
    assert kinds(empty) == {"audio"}


def test_generated_outputs_can_be_about_clips(empty, tmp_path):
    empty.import_run(with_clips(answers(8), tmp_path))
    assert (
        empty.task == "graded" and kinds(empty) == {"audio", "text"} and empty.embeddings.medium() == "text"
    )


def test_what_needs_pictures_is_refused_or_left_out(empty, tmp_path):
    empty.import_run(with_clips(animals(40), tmp_path))
    assert empty.embeddings.medium() is None
    with pytest.raises(MlstratError, match="Clips are not embedded"):
        empty.embed()
    with pytest.raises(MlstratError, match="no train pictures"):
        empty.synthesize("more")
    with pytest.raises(MlstratError, match="needs pictures or embeddings"):
        empty.browse.page(Filter(near_duplicates=True))
    assert empty.browse.page(Filter(like="e0000")).cards


def test_a_copy_of_a_clip_in_another_split_is_a_leak(empty, tmp_path):
    file = with_clips(animals(40), tmp_path)
    shutil.copy("clips/0.wav", "clips/36.wav")
    empty.import_run(file)
    found = empty.diagnostics.soundness()
    assert found.identical == [["e0000", "e0036"]] and "picture" not in " ".join(found.notes)


def test_another_clip_is_another_input_and_pictures_are_another_project(empty, tmp_path):
    empty.import_run(with_clips(animals(8), tmp_path / "a"), "first")
    shutil.copytree("a", "b")
    empty.import_run("b/run.csv", "copy")
    shutil.copytree("a", "c")
    shutil.copy("c/clips/0.wav", "c/clips/4.wav")
    with pytest.raises(MlstratError, match="other clips than the project for 1 example"):
        empty.import_run("c/run.csv", "changed")
    with pytest.raises(MlstratError, match="has pictures, but the project has clips"):
        empty.import_run(with_pictures(animals(8), tmp_path / "d"), "pictures")
    empty.import_run(animals(8), "bare")
    assert kinds(empty) == {"audio"}


def test_the_speech_clips_are_all_readable(empty, shared):
    table = pd.read_csv(shared / "data/speech/transcripts.csv")
    frame = pd.DataFrame({"audio": table.audio, "label": table.speaker, "prediction": table.speaker})
    frame.loc[::3, "prediction"] = "speaker 1"
    assert empty.import_run(frame, images=shared / "data/speech").missing_images == 0
    assert all(clips.waveform(empty.picture_file(name), 40).seconds > 0.3 for name in table.audio)
