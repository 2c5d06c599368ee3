"""Library functions that are taken for one another, and the arguments that are forgotten."""

from __future__ import annotations

_GROUPS = (
    "sum mean max",
    "max min",
    "amax amin",
    "maximum minimum max",
    "argmax argmin nanargmin nanargmax",
    "argmax max",
    "argmin min",
    "argsort sort",
    "std var",
    "mean median",
    "zeros ones empty",
    "zeros_like ones_like empty_like",
    "rand randn",
    "random randn",
    "rand_like randn_like",
    "uniform normal",
    "uniform_ normal_",
    "zeros_ ones_",
    "permutation arange",
    "randperm arange",
    "exp exp2 expm1 log",
    "log log2 log10 log1p",
    "sqrt square abs",
    "abs sign",
    "sin cos",
    "floor ceil round",
    "int round",
    "softmax log_softmax sigmoid",
    "sigmoid logsigmoid",
    "tanh sigmoid relu gelu silu",
    "Tanh Sigmoid ReLU GELU SiLU",
    "cross_entropy nll_loss",
    "dot outer multiply matmul",
    "stack concatenate",
    "stack cat",
    "vstack hstack",
    "tril triu",
    "any all",
    "append extend",
    "startswith endswith",
    "keys values",
    "zip product",
    "train eval",
    "get setdefault",
    "pop popleft",
    "array asarray",
)
NEIGHBOURS: dict[str, list[str]] = {}
for _group in map(str.split, _GROUPS):
    for _name in _group:
        _known = NEIGHBOURS.setdefault(_name, [])
        _known += [other for other in _group if other != _name and other not in _known]

REDUCTIONS = {
    *("sum", "mean", "max", "min", "amax", "amin", "var", "std", "norm", "reduce", "prod"),
    *("argmax", "argmin", "logsumexp", "softmax", "log_softmax", "cumsum", "any", "all"),
    *("stack", "concatenate", "cat", "squeeze"),
}
# For each function, keywords with the values worth trying.
KEYWORDS = {
    "std": {"ddof": ["0", "1"], "unbiased": ["False", "True"]},
    "var": {"ddof": ["0", "1"], "unbiased": ["False", "True"]},
    "choice": {"replace": ["False"]},
    "multinomial": {"replacement": ["True"]},
    "sorted": {"reverse": ["True"]},
    "sort": {"reverse": ["True"], "descending": ["True"]},
    "argsort": {"kind": ["'stable'"], "descending": ["True"]},
    "enumerate": {"start": ["1"]},
    "dropout": {"training": ["self.training"]},
    "Linear": {"bias": ["False"]},
    "cross_entropy": {"reduction": ["'sum'"]},
    "array": {"dtype": ["int", "float"]},
    "zeros_like": {"dtype": ["float"]},
}
STRINGS = {"sum": ["mean"], "mean": ["sum"]}  # As in `reduction="sum"`.
