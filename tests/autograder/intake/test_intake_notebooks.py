"""A notebook becomes one module whose lines can be traced to cells."""

import json

import pytest

from autograder.intake.samples import (
    BOTH,
    CLASS,
    MLP,
    OPTIM,
    SOFTMAX,
    STARTER,
    code,
    markdown,
    notebook,
)


@pytest.fixture
def run_cells(take):
    return lambda *cells: take({"mlp.ipynb": notebook(*cells)}).run()


def test_lines_are_located_by_cell_counting_markdown(take):
    taken = take({"hw.ipynb": notebook(markdown("# Title"), "", f"%%time\n!ls\n{SOFTMAX}", CLASS)})
    lines, origin = taken.text().split("\n"), taken.intake.origins["mlp.py"]
    assert origin.locate(lines.index("    return x + 1") + 1) == "hw.ipynb, cell 3, line 5"
    assert origin.locate(lines.index("class MLP:") + 1) == "hw.ipynb, cell 4, line 1"


@pytest.mark.parametrize(
    "cell",
    [
        "!pip install torch\nx = 1",
        "pip install torch\nx = 1",
        " !pip install torch\nx = 1",
        "%matplotlib inline\nx = 1",
        "!echo it's (open\n!ls\nx = 1",
        "!pip install a \\\n   b\nx = 1",
        "files = !ls\nhere = %pwd\nx = 1",
        "np.sum?\n??len\nlen??\nx = 1",
        "if True:\n    !ls\nfor _ in []:\n\t%cd ..\nx = 1",
        "%time x = 1",
        "x = (7\n% 2)",
        "x = 7 \\\n% 2",
        "x = int(2\n!= 3)",
        "x = '''\n!a\n%b\n'''.count('\\n!a\\n%b')",
        "s = \"'''(\"  # '''\n!ls\nx = 1",
        "x = 1  # why?",
        "%%time\nx = 1",
        "#@title Answer\n\n%%capture out\nx = 1",
        "x = %time 1",
        "display([])\nx = 1",
        "get_ipython().system('ls')\nx = 1",
        "async def f(): return 1\nfor _ in [0]:\n    x = await f()",
        "    x = 0\n    if True:\n        x = 1",
        "from __future__ import annotations\ndef f(a: Unknown): pass\nx = 1",
    ],
)
def test_a_cell_means_what_it_means_in_ipython(take, cell):
    taken = take({"mlp.ipynb": notebook(MLP, cell, "end = 0")})
    assert taken.run()["x"] == 1
    origin, last = taken.intake.origins["mlp.py"], taken.text().count("\n")
    assert origin.locate(last - 1) == f"mlp.ipynb, cell 2, line {len(cell.splitlines())}"


@pytest.mark.parametrize("magic", ["bash", "html", "script false", "writefile notes.txt"])
def test_a_cell_in_another_language_is_dropped(run_cells, magic):
    assert run_cells("x = 1", f"%%{magic}\nx = 2\n<b>it's</b>")["x"] == 1


LONG = '''\
def softmax(
    x,
):
    """Add one.

    % is not a magic here.
    """
    y = (x
         % 100)
    for _ in range(1):
        y += 1
    return y
class MLP:
    def __init__(self):
        self.factor = 2
    @staticmethod
    def unit():
        return 1
    def forward(self, x):
        y = self.factor * x
        return y * self.unit()
'''.splitlines(keepends=True)


@pytest.mark.parametrize("cut", range(1, len(LONG)))
def test_a_definition_split_at_any_line_still_works(run_cells, cut):
    module = run_cells("".join(LONG[:cut]), markdown("Then:"), "".join(LONG[cut:]))
    assert (module["softmax"](3), module["MLP"]().forward(3)) == (4, 6)


@pytest.mark.parametrize("cells", [(CLASS, SOFTMAX), (SOFTMAX, CLASS)])
def test_an_indented_answer_is_not_swallowed_by_the_one_above(run_cells, cells):
    module = run_cells(cells[0], "".join(f"    {line}" for line in cells[1].splitlines(True)))
    assert (module["softmax"](3), module["MLP"]().forward(3)) == (4, 6)


def test_an_unclosed_string_does_not_reach_the_next_cell(take):
    text = take({"mlp.ipynb": notebook('x = """oops', f"!ls\n{MLP}")}).text()
    assert text == f'x = """oops\n""" <- this cell ends in mid-statement\n# !ls\n{MLP}'


def test_the_last_definition_counts_and_the_student_is_told(take):
    taken = take({"mlp.py": STARTER, "hw.ipynb": notebook(STARTER, SOFTMAX)})
    assert taken.run()["softmax"](1) == 2
    assert "softmax is defined 2 times. The last definition counts: hw.ipynb, cell 2" in taken.said


def test_an_answer_turned_to_markdown_is_not_run_but_pointed_out(take):
    taken = take({"hw.ipynb": notebook(markdown(SOFTMAX), CLASS)})
    assert taken.text() == CLASS
    assert "cell 1, defines softmax but was skipped" in taken.said


def test_one_notebook_serves_several_modules_despite_importing_them(take):
    imports = "from mlp import (\n    MLP,\n    softmax as s,\n)\nimport math, optim as o\nx = s(1)"
    cells = f"%%writefile mlp.py\n{MLP}", imports, OPTIM, "from optim import *"
    taken = take({"hw.ipynb": notebook(*cells)}, BOTH)
    assert taken.names == {"mlp.py": "hw.ipynb", "optim.py": "hw.ipynb"}
    assert taken.text() == MLP
    assert taken.python("x, step(1), o.step(2), math.e > 2", "optim.py") == "(2, 0, 1, True)"


@pytest.mark.parametrize(
    "document",
    [
        {"cells": [{"cell_type": "code", "source": MLP}]},
        {"nbformat": 4, "cells": [None, {"cell_type": "code", "source": 3}, code(MLP)]},
        {"nbformat": 99, "metadata": [], "cells": [{**code(MLP), "id": "!", "outputs": 1}]},
        {"nbformat": 3, "worksheets": [{"cells": [{"cell_type": "code", "input": [MLP]}]}]},
        {
            "metadata": {},
            "nbformat": 3,
            "worksheets": [{"cells": [{"cell_type": "code", "input": MLP, "outputs": []}]}],
        },
    ],
)
def test_old_or_invalid_notebooks_are_read(take, document):
    taken = take({"mlp.ipynb": json.dumps(document)})
    assert (taken.text(), taken.intake.notes) == (MLP, ("mlp.ipynb was graded as mlp.py.",))


@pytest.mark.parametrize(("name", "content"), [("mlp.py", notebook(MLP)), ("mlp.ipynb", MLP)])
def test_content_decides_whether_a_file_is_a_notebook(take, name, content):
    assert take({name: content}).text() == MLP


def test_a_git_conflict_in_the_json_is_named(take):
    conflict = (
        notebook(SOFTMAX, "lost = 1")
        .replace('   "lost', '<<<<<<< HEAD\n"lost')
        .replace(" <<<", "<<<")
    )
    assert "unresolved Git conflict" in take({"mlp.ipynb": conflict}).intake.refusal


@pytest.mark.parametrize(
    "text",
    ["", "{", notebook(MLP)[:-40], "{}", '{"cells": [{"cell_', '{"cells": ' + "[" * 10**5],
    ids=len,
)
def test_an_unreadable_notebook_is_refused_with_the_cause(take, text):
    assert "damaged" in take({"mlp.ipynb": text}).intake.refusal


def test_50_mb_of_outputs_are_dropped(take):
    output = {"output_type": "stream", "name": "stdout", "text": "x" * (50 << 20)}
    assert take({"mlp.ipynb": notebook(code(MLP, [output]))}).text() == MLP


@pytest.mark.parametrize("unit", [" ", "a", "a ", "a,", "(", "'", "\\", " \n", "def ", "#"])
def test_long_runs_of_one_character_cost_no_other_cell(take, unit):
    """benchmarks/intake.py times the same."""
    run = unit * (50_000 // len(unit))
    cells = MLP, run, f"%%writefile {run}", f"from mlp import {run}", f"import {run}!", f"x{run}!"
    assert take({"mlp.ipynb": notebook(*cells)}).text().startswith(MLP)


def test_text_around_the_json_is_ignored(take):
    assert take({"mlp.ipynb": f"```json\n{notebook(MLP)}\n```\n"}).text() == MLP


def test_written_files_are_files_of_their_own(take):
    cells = [
        "%%writefile lib/ops.py\ndef softmax(x):\n    return x + 1",
        "%%writefile -a /content/lib/ops.py\nSTEP = 5",
        '%%writefile "my words.txt"\n%a\n!b',
        "import lib.ops\ndef softmax(x):\n    return lib.ops.softmax(x) + lib.ops.STEP",
        CLASS,
    ]
    taken = take({"mlp.ipynb": notebook(*cells), "lib/ops.py": "stale = 1"})
    assert taken.python("softmax(1), open('my words.txt').read()") == "(7, '%a\\n!b\\n')"
    assert taken.intake.origins["lib/ops.py"].locate(3) == "mlp.ipynb, cell 2, line 2"


@pytest.mark.parametrize("file", ["mlp.py", "parts.py"])
def test_answers_shared_between_a_written_file_and_plain_cells_all_count(take, file):
    taken = take({"hw.ipynb": notebook(f"%%writefile {file}\n{SOFTMAX}", CLASS)})
    assert taken.python("softmax(1), MLP().forward(2)") == "(2, 4)"


@pytest.mark.parametrize(
    ("magic", "file", "content"),
    [
        ("%run lib/tools.py --fast", "lib/tools.py", "_k = 3"),
        ("%run ./tools.ipynb", "tools.ipynb", notebook("_k = 3")),
        ("%run -i 'my tools.py'", "my tools.py", "_k = softmax(2)"),
    ],
)
def test_run_brings_a_scripts_names(take, magic, file, content):
    assert take({"mlp.ipynb": notebook(MLP, magic), file: content}).python("_k") == "3"


def test_an_unknown_cell_magic_is_reported_and_a_known_one_is_not(take):
    taken = take({"mlp.ipynb": notebook(MLP, "%%bash\nls", "%%add_to MLP\ndef f(self): pass")})
    assert len(taken.intake.notes) == 2
    assert "mlp.ipynb, cell 3, was skipped: grading does not know %%add_to." in taken.said


COLAB = '''\
# -*- coding: utf-8 -*-
"""Automatically generated by Colab."""
from __future__ import annotations
!pip install it's

# Commented out IPython magic to ensure Python compatibility.
# %%time
# def softmax(x):
#
#     display(x)
#     return x + 1

# Commented out IPython magic to ensure Python compatibility.
if True:
#   %cd drive
text = ("%d"
#         % 3)

# NOT GRADED
last = 0
'''
NBCONVERT = """\
# In[1]:
get_ipython().run_line_magic('matplotlib', 'inline')
get_ipython().run_line_magic('time', "text = '3'")
# In[ ]:
get_ipython().run_cell_magic('time', '', 'def softmax(x):\\n    return x + 1\\n')
# In[3]:
# NOT GRADED
train()
# In[4]:
last = 0
"""


@pytest.mark.parametrize(("export", "line"), [(COLAB, 11), (NBCONVERT, 5)], ids=["colab", "nb"])
def test_an_export_means_what_its_notebook_meant_and_keeps_its_lines(take, export, line):
    taken = take({"mlp.py": export})
    assert taken.python("softmax(1), text, last") == "(2, '3', 0)"
    lines, origin = taken.text().split("\n"), taken.intake.origins["mlp.py"]
    assert origin.locate(lines.index("    return x + 1") + 1) == f"mlp.py:{line}"
    assert origin.locate(lines.index("last = 0") + 1) == f"mlp.py:{export.count(chr(10))}"


def test_a_plain_module_gets_none_of_ipythons_names(take):
    source = f"try:\n    get_ipython()\nexcept NameError:\n    display = None\n{MLP}"
    assert take({"mlp.py": source}).text() == source
