import numpy as np
import soundfile


def tone(number, seconds=0.5, rate=16_000):
    """Of its own pitch, and silent in its second half."""
    time = np.arange(int(seconds * rate)) / rate
    return (0.5 * np.sin(2 * np.pi * (200 + number) * time) * (time < seconds / 2)).astype(np.float32)


def with_clips(frame, folder, seconds=0.5, endings=("wav", "flac", "mp3", "ogg")):
    """Gives each row a clip, and writes the table beside them."""
    (folder / "clips").mkdir(parents=True, exist_ok=True)
    names = [f"clips/{i}.{endings[i % len(endings)]}" for i in range(len(frame))]
    for i, name in enumerate(names):
        soundfile.write(folder / name, tone(i, seconds), 16_000)
    frame.assign(audio=names).to_csv(folder / "run.csv", index=False)
    return folder / "run.csv"
