"""Makes the WOFF2 files of assets/fonts, and their catalogue, from packages of the npm registry.

It needs npm, and `pip install fonttools brotli regex`. The results are committed, so a build never runs it.
"""

import csv
import subprocess
import tarfile
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import regex
from fontTools import subset
from fontTools.ttLib import TTFont

FOLDER = Path(__file__).parent.parent / "assets/fonts"
DEFAULT_FACE = "Inter-Medium.otf"
WEIGHTS = {400: "Regular", 500: "Medium", 600: "SemiBold", 700: "Bold"}
# Each script, with the version of its package.
SCRIPTS = {
    "Arabic": "0.4.3",
    "Hebrew": "0.4.1",
    "Devanagari": "0.4.2",
    "Bengali": "0.4.4",
    "Gurmukhi": "0.4.1",
    "Gujarati": "0.4.2",
    "Oriya": "0.4.2",
    "Tamil": "0.4.3",
    "Telugu": "0.4.2",
    "Kannada": "0.4.3",
    "Malayalam": "0.4.2",
    "Sinhala": "0.4.2",
    "Thai": "0.4.2",
    "Lao": "0.4.2",
    "Khmer": "0.4.3",
    "Myanmar": "0.4.2",
    "Armenian": "0.4.2",
    "Georgian": "0.4.3",
    "Ethiopic": "0.4.2",
}
HAN = regex.compile(r"\p{Ideographic}")
# The signs of the zodiac are astronomy's too, so they stay letters unless a selector asks for the emoji.
EMOJI = regex.compile(r"[^\P{Emoji_Presentation}♈-♓]")


@dataclass
class Face:
    family: str
    weight: int
    italic: bool
    source: Path
    keep: set[int]


def unpack(package: str, into: Path) -> Path:
    packed = subprocess.run(["npm", "pack", "--silent", package], cwd=into, check=True, capture_output=True, text=True)
    archive = into / packed.stdout.strip()
    with tarfile.open(archive) as tar:
        tar.extractall(archive.with_suffix(""), filter="data")
    return archive.with_suffix("") / "package"


def characters(font: Path) -> set[int]:
    return set(TTFont(font).getBestCmap())


def google(family: str, version: str, weights: Iterable[int], scratch: Path, *, italics: bool = False) -> list[Face]:
    folder = unpack(f"@expo-google-fonts/{family.lower().replace(' ', '-')}@{version}", scratch)
    faces = []
    for weight in weights:
        for italic in {False, italics}:
            source = next(folder.glob(f"{weight}{WEIGHTS[weight]}{'_Italic' if italic else ''}/*.ttf"))
            faces.append(Face(family, weight, italic, source, characters(source)))
    return faces


def is_in(encoding: str, code: int) -> bool:
    return bool(chr(code).encode(encoding, "ignore"))


def cjk(scratch: Path) -> Iterator[Face]:
    """Each language keeps the ideographs of its national character set. Rarer ones share a file."""
    covered: set[int] = set()
    for language, encoding in {"SC": "gb2312", "TC": "big5", "JP": "cp932", "KR": "ascii"}.items():
        for face in google(f"Noto Sans {language}", "0.4.3", [500, 700], scratch):
            face.keep = {
                code for code in face.keep if code < 0x3400 or not HAN.match(chr(code)) or is_in(encoding, code)
            }
            covered |= face.keep
            yield face
    whole = google("Noto Sans SC", "0.4.3", [500], scratch)[0]
    yield Face("Noto Sans SC Rare", 500, False, whole.source, set(range(0x4E00, 0xA000)) & whole.keep - covered)


def all_faces(scratch: Path) -> Iterator[Face]:
    """The faces, in the order in which they stand in for each other."""
    inter = unpack("inter-ui@3.19.3", scratch) / "Inter (web)"
    for weight, name in WEIGHTS.items():
        for italic in (False, True):
            source = inter / f"Inter-{f'{name}Italic'.removeprefix('Regular') if italic else name}.woff2"
            is_default = weight == 500 and not italic
            yield Face("Inter", weight, italic, FOLDER / DEFAULT_FACE if is_default else source, characters(source))
    for script, version in SCRIPTS.items():
        for face in google(f"Noto Sans {script}", version, [500, 700], scratch):
            face.keep = {code for code in face.keep if not regex.match(r"\p{Latin}", chr(code))}
            yield face
    for family, version in {"Symbols": "0.4.1", "Math": "0.4.2", "Symbols 2": "0.4.1"}.items():
        for face in google(f"Noto Sans {family}", version, [500 if family == "Symbols" else 400], scratch):
            face.keep = {code for code in face.keep if not EMOJI.match(chr(code))}
            yield face
    emoji = unpack("twemoji-colr-font@15.0.3", scratch) / "twemoji.woff2"
    yield Face("Twemoji", 400, False, emoji, characters(emoji))
    yield from cjk(scratch)
    for family, version in {"Arimo": "0.4.3", "Tinos": "0.4.2", "Cousine": "0.4.3"}.items():
        yield from google(family, version, [400, 700], scratch, italics=True)


def write(face: Face) -> str:
    if face.source.name == DEFAULT_FACE:
        return DEFAULT_FACE
    name = f"{face.family.replace(' ', '')}-{WEIGHTS[face.weight]}{'Italic' if face.italic else ''}.woff2"
    options = subset.Options(hinting=False, notdef_outline=True, name_IDs=["*"], flavor="woff2")
    options.layout_features += ["tnum", "smcp"]
    font = subset.load_font(face.source, options)
    cutter = subset.Subsetter(options)
    cutter.populate(unicodes=face.keep)
    cutter.subset(font)
    subset.save_font(font, FOLDER / name, options)
    return name


def ranges(codes: set[int]) -> str:
    """Tells which font is worth fetching for a character. Short gaps are closed, to keep the table small."""
    runs: list[list[int]] = []
    for code in sorted(codes):
        if runs and code - runs[-1][1] <= (1024 if 0x3400 <= code < 0xD800 else 12):
            runs[-1][1] = code
        else:
            runs.append([code, code])
    return " ".join(f"{first:X}-{last:X}" for first, last in runs)


def main() -> None:
    default = characters(FOLDER / DEFAULT_FACE)
    listed = set()
    with tempfile.TemporaryDirectory() as scratch, (FOLDER / "fonts.csv").open("w", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["file", "family", "weight", "italic", "ranges"])
        for face in all_faces(Path(scratch)):
            is_first = face.family not in listed and face.family != "Inter"
            listed.add(face.family)
            beyond = {code for code in face.keep - default if code > 0xFF} if is_first else set()
            table.writerow([write(face), face.family, face.weight, str(face.italic).lower(), ranges(beyond)])


if __name__ == "__main__":
    main()
