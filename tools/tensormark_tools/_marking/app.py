"""The server's routes."""

from __future__ import annotations

import io
import mimetypes
import re
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlencode

from flask import Flask, Response, abort, request, send_file, send_from_directory
from pydantic import TypeAdapter, ValidationError
from werkzeug.exceptions import HTTPException

from tensormark._intake.written.answers import Answer
from tensormark._support.errors import CourseError
from tensormark_tools._classroom.store.answers import media_type
from tensormark_tools._classroom.store.files import read_kept, stored_files
from tensormark_tools._course.layout import TOOLS_FOLDER
from tensormark_tools._marking.decisions import remove_row
from tensormark_tools._marking.desk import Desk
from tensormark_tools._marking.documents import document_html
from tensormark_tools._marking.guard import guard
from tensormark_tools._marking.views import answer_json, course_json, todo_html, work_json
from tensormark_tools._output.pages import render_html

_MAX_REQUEST_BYTES = 16 * 2**20
_OUTPUTS = re.compile(
    r"report\.html|(grades|gradebook|similar)\.csv|feedback\.zip|similar/\d+\.html"
    r"|students/[^/]+/(feedback\.html|results\.json)"
)
_Body = TypeVar("_Body")


def marking_app(desk: Desk, token: str) -> Flask:
    files = TOOLS_FOLDER / "templates" / "marking"
    app = Flask(__name__, static_folder=files, static_url_path="/static")
    app.config["MAX_CONTENT_LENGTH"] = _MAX_REQUEST_BYTES
    mimetypes.add_type("text/javascript", ".js")  # The registry of Windows often says text/plain.
    guard(app, token)
    _add_finishing(app, desk, token)
    _add_files(app, desk, token)

    def asked_for() -> Answer:
        return desk.cohort.answer(*(request.args[name] for name in ("question", "student", "hash")))

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/course")
    def course() -> dict[str, Any]:
        return course_json(desk.cohort, desk.marker)

    @app.get("/api/sheet")
    def sheet() -> dict[str, Any] | Response:
        found = desk.sheet(request.args["question"], request.args.get("known", ""))
        return found or Response(status=204)

    @app.post("/api/changes")
    def changes() -> dict[str, Any]:
        tab = request.args["question"]
        return {"refusals": desk.save(_sent(list[dict[str, Any]])), "sheet": desk.sheet(tab)}

    @app.post("/api/preview")
    def preview() -> dict[str, Any]:
        if (question := request.args["question"]) not in desk.cohort.guides:
            abort(404, "There is no such question.")
        return {"moved": desk.marks_moved(question, _sent(list[dict[str, Any]]))}

    @app.get("/api/answer")
    def answer() -> dict[str, Any]:
        return answer_json(asked_for(), request.args["question"], request.args["student"], token)

    @app.get("/api/work")
    def work() -> dict[str, Any]:
        return work_json(desk, request.args["student"], token)

    @app.get("/figure")
    def figure() -> Response:
        name, figures = request.args["name"], asked_for().figures
        if name not in figures:
            abort(404, "There is no such figure.")
        return Response(figures[name], mimetype=media_type(name))

    @app.errorhandler(HTTPException)
    def refusal(error: HTTPException) -> Response:
        return Response(error.description, error.code, mimetype="text/plain")

    @app.errorhandler(CourseError)
    @app.errorhandler(OSError)
    def failure(error: Exception) -> Response:
        return Response(str(error), 503, mimetype="text/plain")

    return app


def _add_finishing(app: Flask, desk: Desk, token: str) -> None:
    @app.get("/api/todo")
    def todo() -> dict[str, Any]:
        return {"html": todo_html(desk, token)}

    @app.post("/api/decide")
    def decide() -> dict[str, str]:
        return desk.decide(_sent(dict[str, str]), request.args.get("seen", ""))

    @app.post("/api/retract")
    def retract() -> dict[str, str]:
        remove_row(desk.cohort.folder, _sent(dict[str, str]).get("notes", ""))
        return {}

    @app.post("/api/final")
    def final() -> dict[str, str]:
        desk.totals.update(final=_sent(dict[str, bool]).get("final", False))
        return {}

    @app.get("/out/<token>/<path:name>")
    def output(token: str, name: str) -> Response:
        if not _OUTPUTS.fullmatch(name):
            abort(404, "There is no such file.")
        desk.refresh()
        # A page itself warns if the update fails, so it is still sent.
        with suppress(CourseError) if name.endswith(".html") else nullcontext():
            desk.totals.update()
        return send_from_directory(desk.folder.resolve(), name)


def _add_files(app: Flask, desk: Desk, token: str) -> None:
    def folder() -> Path:
        cohort = desk.cohort
        if not (student := cohort.students.get(request.args["student"])):
            abort(404, "This student has handed in nothing.")
        return cohort.folder.folder_of(student)

    def asked_for() -> tuple[str, bytes]:
        listed, place = stored_files(folder()).files, request.args.get("place", -1, type=int)
        if place not in range(len(listed)):
            abort(404, "There is no such file.")
        return listed[place].name, read_kept(folder(), place)

    @app.get("/api/files")
    def files() -> dict[str, str]:
        def address_of(place: int) -> str:
            query = {"student": request.args["student"], "place": place, "token": token}
            return f"download?{urlencode(query)}"

        return {"html": render_html("files", stored=stored_files(folder()), address_of=address_of)}

    @app.get("/api/file")
    def file() -> dict[str, str]:
        return {"html": document_html(*asked_for())}

    @app.get("/download")
    def download() -> Response:
        name, content = asked_for()
        kind, name = "application/octet-stream", name.rpartition("/")[2]
        return send_file(io.BytesIO(content), kind, as_attachment=True, download_name=name)


def _sent(kind: type[_Body]) -> _Body:
    try:
        return TypeAdapter(kind).validate_python(request.get_json(), strict=True)
    except ValidationError:
        abort(400, "This is not a request that the page sends.")
