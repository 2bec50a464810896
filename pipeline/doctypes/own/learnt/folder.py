"""A learnt reader as a folder: YAML, JSON and arrays of numbers, and nothing that runs."""

from pathlib import Path
from zipfile import BadZipFile

import yaml

from pagemill.pipeline.doctypes.own.learnt.reader import FORMAT, Knowledge, Reader, ranker_names
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.types.errors import UsageError

SCHEMA_FILE = "schema.yaml"  # a built-in type has none
KNOWLEDGE_FILE = "reader.json"


def check_replaceable(folder: Path) -> None:
    if not folder.exists() or (folder / KNOWLEDGE_FILE).is_file():
        return
    if not folder.is_dir() or any(folder.iterdir()):
        raise UsageError("bad_output", f"{folder} is there already, and `learn` did not write it. Name a new folder.")


def write_folder(folder: Path, reader: Reader, schema: Schema) -> None:
    """Over an earlier reader, but over no other file."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in reader.weights.items():
        (folder / f"{name}.npz").write_bytes(data)
    if schema.is_users:
        definition = yaml.safe_dump(schema.definition, allow_unicode=True, sort_keys=False)
        (folder / SCHEMA_FILE).write_text(definition, encoding="utf-8")
    else:
        (folder / SCHEMA_FILE).unlink(missing_ok=True)
    (folder / KNOWLEDGE_FILE).write_text(reader.knowledge.model_dump_json(indent=1), encoding="utf-8")


def read_folder(folder: Path) -> Reader:
    if not (folder / KNOWLEDGE_FILE).is_file():
        raise UsageError("unknown_schema", f"{folder} has no {KNOWLEDGE_FILE}, so `pagemill learn` did not write it.")
    try:
        knowledge = Knowledge.model_validate_json((folder / KNOWLEDGE_FILE).read_bytes())
        names = [ranker for name, field in knowledge.fields.items() for ranker in ranker_names(name, field)]
        return Reader(knowledge, {name: (folder / f"{name}.npz").read_bytes() for name in names})
    except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
        message = f"{folder} is damaged, or newer than this release, which reads format {FORMAT}: {error}"
        raise UsageError("bad_file", message) from error


def with_reader(schema: Schema, reader: Reader, folder: Path) -> Schema:
    """Users may edit the folder's schema, so long as each learnt field keeps its name and its type."""
    for name, field in reader.knowledge.fields.items():
        if name not in schema.fields or schema.fields[name].type != field.type:
            problem = f"the reader learnt {name} as {field.type}, and the schema has no such field"
            raise UsageError("bad_file", f"{folder}: {problem}. Learn again.")
    return schema._replace(learnt=reader)
