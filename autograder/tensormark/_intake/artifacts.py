"""Find the files that students were asked to make, wherever and however they were saved."""

from collections.abc import Sequence

from tensormark._intake.files import File, Parts, shared_depth
from tensormark._intake.names import copy_number, is_copy_of


def find_artifacts(names: Sequence[str], files: Sequence[File], base: Parts) -> dict[str, File]:
    """`base` is the folder with the work. A file stands for one artifact at most."""
    by_place = {file.parts: file for file in files}
    places = {name: (*base, *name.split("/")) for name in names}
    found = {name: by_place[place] for name, place in places.items() if place in by_place}
    for name, place in places.items():
        rivals = [places[other] for other in places if other not in found and other != name]
        free = [f for f in files if _belongs(f, place, rivals) and f not in found.values()]
        if free and name not in found:
            found[name] = min(free, key=lambda file: _rank(file, place))
    return found


def _belongs(file: File, place: Parts, rivals: Sequence[Parts]) -> bool:
    """If a file could be a/w.npz or b/w.npz, it belongs to the one whose folders it has."""
    return is_copy_of(file.name, place[-1]) and all(
        _likeness(file, place) > _likeness(file, rival)
        for rival in rivals
        if is_copy_of(file.name, rival[-1])
    )


def _likeness(file: File, place: Parts) -> tuple[bool, int, int]:
    """The name's length tells that `w_2 (1).npz` is a copy of `w_2.npz`, and not of `w.npz`."""
    return file.name == place[-1], len(place[-1]), shared_depth(file.folder[::-1], place[-2::-1])


def _rank(file: File, place: Parts) -> tuple[int, ...]:
    """Lower is better: near the work, then rightly named, and then the latest copy."""
    near = shared_depth(file.folder, place[:-1])
    return -near, len(file.parts), file.name != place[-1], -copy_number(file.name)
