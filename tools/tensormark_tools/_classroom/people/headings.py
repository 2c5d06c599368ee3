"""What the platforms call a gradebook's columns, as `names.plain` spells them."""

import re

PLATFORM_ID = frozenset({"id"})  # Canvas's own.
WORKSHEET_ID = frozenset({"identifier"})  # Moodle's participant.
PARTICIPANT = re.compile(r"(?P<word>[^\W\d][^\d,;\t|]*)(?P<number>\d+)\s*")  # In any language.
EMAIL = frozenset({"email address", "email", "e-mail", "e-mail-adresse", "sis login id"})
SCHOOL_ID = EMAIL | {
    *("sis user id", "integration id", "id number", "student id", "orgdefinedid", "org defined id"),
    *("sid", "student number", "github", "github username", "login"),
    *("username", "benutzername", "nom d'utilisateur", "nombre de usuario", "gebruikersnaam"),
}
# Canvas and Brightspace refuse an upload without these.
REQUIRED = frozenset({"section", "root account", "end-of-line indicator"})
FIRST_NAME = frozenset({"first name", "vorname", "prénom", "nombre", "nome", "voornaam"})
LAST_NAME = frozenset(
    {"last name", "surname", "nachname", "nom", "nom de famille", "cognome", "achternaam"}
    | {"apellido", "apellidos", "apellido(s)", "sobrenome"}
)
FULL_NAME = frozenset({"student", "student name", "full name", "name"})
IDENTIFYING = PLATFORM_ID | WORKSHEET_ID | SCHOOL_ID | FIRST_NAME
GROUP = re.compile(r"(?:.* )?(?:groups?|teams?|gruppen?|groupes?|grupos?|gruppo|groep)(?: name)?")

WORKSHEET_GRADE = frozenset(
    {"grade", "bewertung", "note", "calificación", "valutazione", "cijfer", "nota"}
)
WORKSHEET_STATUS = frozenset({"status", "statut", "estado", "stato"})
WORKSHEET_MAXIMUM = frozenset({"maximum grade"})
WORKSHEET_SCALE = frozenset({"scale", "skala", "barème", "escala", "scala", "schaal"})
