"""The server's routes."""

from __future__ import annotations

from functools import partial
from typing import Any
from urllib.parse import urlencode

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException

from tensormark._support.errors import CourseError
from tensormark_tools._classroom.store.answers import from_addresses
from tensormark_tools._course.layout import TOOLS_FOLDER
from tensormark_tools._marking.desk import Desk
from tensormark_tools._marking.guard import guard
from tensormark_tools._marking.views import answer_json, course_json, work_json

_MAX_REQUEST_BYTES = 16 * 2**20


def marking_app(desk: Desk, token: str) -> Flask:
    files = TOOLS_FOLDER / "templates" / "marking"
    app = Flask(__name__, static_folder=files, static_url_path="/static")
    app.config["MAX_CONTENT_LENGTH"] = _MAX_REQUEST_BYTES
    guard(app, token)

    def address_of(**query: str) -> str:
        return f"figure?{urlencode(query | {'token': token})}"

    def asked_for() -> dict[str, str]:
        return {name: request.args[name] for name in ("question", "student", "hash")}

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/course")
    def course() -> dict[str, Any]:
        return course_json(desk.cohort, desk.marker, address_of)

    @app.get("/api/sheet")
    def sheet() -> dict[str, Any] | Response:
        found = desk.sheet(request.args["question"], request.args.get("known", ""))
        return found or Response(status=204)

    @app.post("/api/changes")
    def changes() -> dict[str, Any]:
        tab, sent = request.args["question"], request.get_json()
        if not (isinstance(sent, list) and all(isinstance(one, dict) for one in sent)):
            abort(400, "Send a list of changes.")
        return {"refusals": desk.save(sent), "sheet": desk.sheet(tab)}

    @app.get("/api/answer")
    def answer() -> dict[str, Any]:
        found = desk.cohort.answer(*asked_for().values())
        return answer_json(found, partial(address_of, **asked_for()))

    @app.get("/api/work")
    def work() -> dict[str, Any]:
        return work_json(desk.cohort, request.args["student"])

    @app.get("/figure")
    def figure() -> Response:
        name = request.args["name"]
        if "student" in request.args:
            figures = desk.cohort.answer(*asked_for().values()).figures
        else:
            guide = desk.cohort.guides.get(request.args["question"])
            figures = from_addresses(guide.figures) if guide else {}
        if name not in figures:
            abort(404, "There is no such figure.")
        kind = name.rpartition(".")[2].replace("svg", "svg+xml")
        return Response(figures[name], mimetype=f"image/{kind}")

    @app.after_request
    def name_scripts(response: Response) -> Response:
        if request.path.endswith(".js") and response.status_code == 200:
            response.mimetype = "text/javascript"  # The registry of Windows often says text/plain.
        return response

    @app.errorhandler(HTTPException)
    def refusal(error: HTTPException) -> Response:
        return Response(error.description, error.code, mimetype="text/plain")

    @app.errorhandler(CourseError)
    @app.errorhandler(OSError)
    def failure(error: Exception) -> Response:
        return Response(str(error), 503, mimetype="text/plain")

    return app
