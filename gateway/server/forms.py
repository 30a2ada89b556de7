"""Forms that carry files, which are read in memory and never written to disk."""

from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar, get_origin

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from paravent.errors import InputError
from paravent.server import limits
from paravent.server.bodies import FORM

_MAX_FIELDS = 100

_Fields = TypeVar("_Fields", bound=BaseModel)


class SentFile(NamedTuple):
    name: str
    content: bytes


class _ParserInMemory(MultiPartParser):
    spool_max_size = limits.MAX_UPLOAD_BYTES + 1  # Past this, Starlette would write the file to disk.


@dataclass(frozen=True)
class UploadForm(Generic[_Fields]):
    """Describes a form and reads it. `files` names its fields of files: each takes one, unless `many`."""

    fields: type[_Fields]
    files: tuple[str, ...]
    many: bool = False
    needs_files: bool = True

    @property
    def openapi(self) -> dict[str, Any]:
        schema: dict[str, Any] = self.fields.model_json_schema()
        binary = {"type": "string", "format": "binary"}
        shape = {"type": "array", "items": binary} if self.many else binary
        schema["properties"] |= dict.fromkeys(self.files, shape)
        schema |= {"required": list(self.files)} if self.needs_files else {}
        return {"required": True, "content": {FORM: {"schema": schema}}}

    async def read(self, request: Request) -> tuple[_Fields, dict[str, list[SentFile]]]:
        """Returns the fields, and the files by field. What was left blank counts as absent."""
        parser = _ParserInMemory(
            request.headers, request.stream(), max_files=limits.MAX_FILES, max_fields=_MAX_FIELDS
        )
        try:
            form = await parser.parse()
        except (MultiPartException, ValueError, LookupError):
            raise InputError(
                f"The form is damaged, or has over {limits.MAX_FILES} files. Send it again, or in parts."
            ) from None
        return self._fields(form), {name: await self._files(form, name) for name in self.files}

    def _fields(self, form: FormData) -> _Fields:
        values: dict[str, Any] = {}
        for name in form.keys() - set(self.files):
            given, field = [each for each in form.getlist(name) if each], self.fields.model_fields.get(name)
            is_list = field is None or get_origin(field.annotation) is list
            if len(given) > 1 and not is_list:
                raise InputError(f"A form takes one {name}. Send it again for each.")
            if given:
                values[name] = given if is_list else given[0]
        try:
            return self.fields.model_validate(values)
        except ValidationError as error:
            raise RequestValidationError(error.errors(include_input=False)) from None

    async def _files(self, form: FormData, name: str) -> list[SentFile]:
        # A browser sends a field that was left blank as an empty file with no name.
        given = [
            one for one in form.getlist(name) if (one if isinstance(one, str) else one.filename or one.size)
        ]
        files = [one for one in given if isinstance(one, UploadFile) and one.filename]
        if len(files) < len(given) or (self.needs_files and not files) or (len(files) > 1 and not self.many):
            wanted = "one file or more in this field, each" if self.many else "one file in this field,"
            raise InputError(f"{name}: send {wanted} with its name.")
        return [SentFile(one.filename or "", await one.read()) for one in files]
