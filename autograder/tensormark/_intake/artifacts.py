"""Find the files that students were asked to make, wherever and however they were saved."""

from collections.abc import Sequence

from tensormark._intake.files import File, Parts, shared_depth
from tensormark._intake.names import copy_number, without_copy_mark


def find_artifacts(names: Sequence[str], files: Sequence[File], base: Parts) -> dict[str, File]:
    """`base` is the folder with the work. A file stands for one artifact at most."""
    by_place = {file.parts: file for file in files}
    places = {name: (*base, *name.split("/")) for name in names}
    found = {name: by_place[place] for name, place in places.items() if place in by_place}
    for name, place in places.items():
        if name not in found:
            free = [file for file in files if _fits(file, place[-1]) and file not in found.values()]
            rivals = [other for other in places if other not in found and other != name]
            # Of a/w.npz and b/w.npz, a file goes to the one whose folders it has.
            free = [
                file
                for file in free
                if all(
                    _likeness(file, place) > _likeness(file, places[other])
                    for other in rivals
                    if _fits(file, places[other][-1])
                )
            ]
            if free:
                found[name] = min(free, key=lambda file: _rank(file, place))
    return found


def _fits(file: File, name: str) -> bool:
    return name.lower() in (file.name.lower(), without_copy_mark(file.name).lower())


def _likeness(file: File, place: Parts) -> tuple[bool, int]:
    return file.name == place[-1], shared_depth(file.folder[::-1], place[-2::-1])


def _rank(file: File, place: Parts) -> tuple[int, ...]:
    """Lower is better: near the work, and then the latest copy."""
    return -shared_depth(file.folder, place[:-1]), len(file.parts), -copy_number(file.name)
