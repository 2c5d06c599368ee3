"""Follow links, such as imports or dependencies, as far as they lead."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def reachable(starts: Iterable[Node], links: Callable[[Node], Iterable[Node]]) -> Iterator[Node]:
    """Yield `starts` and all that they lead to, each once, nearest first."""
    pending, seen = deque(starts), set()
    while pending:
        if (node := pending.popleft()) not in seen:
            seen.add(node)
            yield node
            pending.extend(links(node))
