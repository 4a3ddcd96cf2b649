"""Turns a batch's samples into its files, in one pass."""

import base64
import hashlib
from collections.abc import Iterable
from contextlib import ExitStack

from label_backend.exports import archive, formats
from label_backend.exports.archive import Archive
from label_backend.exports.files import File, Folder, json_line, json_page
from label_backend.exports.manifest import Tally
from label_backend.exports.models import DEV_FILE, Format, Options
from label_backend.plumbing.database import Row


def write(batch: Row, samples: Iterable[tuple[Row, bytes | None]], has_pictures: bool) -> list[Row]:
    """Returns the files, the training file first."""
    prefix = f"export/{batch['batch_uuid']}"
    options, tally = Options.model_validate(batch["options"]), Tally()
    with Folder(f"{prefix}/") as packed, ExitStack() as stack:
        zipped = None
        if batch["format"] != Format.GLM:
            zipped = stack.enter_context(archive.writing(packed.open("dataset.zip")))
        with Folder(f"{prefix}/") as plain:
            sides = [plain.open("train.jsonl", f"{prefix}.jsonl")]
            if options.validation_ratio:
                sides.append(plain.open(DEV_FILE))
            provenance = plain.open("provenance.jsonl")
            for sample, jpeg in samples:
                side = sides[sample["is_dev"]]
                side.write(
                    json_line(_line(batch["format"], options, sample, _image(sample, jpeg, zipped), has_pictures))
                )
                provenance.write(json_line(trace := _trace(side, sample, jpeg)))
                tally.add(sample, trace)
            manifest = json_page(tally.manifest(batch, [file.summary for file in plain.files]))
            plain.open("manifest.json").write(manifest)
        if zipped:
            for file in plain.files:
                zipped.add_stored(file)
            if batch["format"] == Format.LLAMA_FACTORY:
                index = formats.dataset_info([side.name for side in sides], has_pictures)
                zipped.add("dataset_info.json", json_page(index))
    return plain.listing() + packed.listing()


def _image(sample: Row, jpeg: bytes | None, zipped: Archive | None) -> str | None:
    if jpeg is None:
        return None
    if zipped:
        return zipped.add_picture(sample["image_path"], jpeg)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"


def _line(batch_format: Format, options: Options, sample: Row, image: str | None, has_pictures: bool) -> Row:
    question = sample["question"]
    if options.include_evidence:
        question = formats.with_evidence(question, sample["provenance"]["facts"])
    return formats.line(batch_format, question, sample["answer"], options.system_prompt, image, has_pictures)


def _trace(side: File, sample: Row, jpeg: bytes | None) -> Row:
    """For the line that has just been written."""
    picture = {"imageSha256": hashlib.sha256(jpeg).hexdigest()} if jpeg else {}
    return {"file": side.name, "line": side.lines, "sampleId": sample["id"], **sample["provenance"], **picture}
