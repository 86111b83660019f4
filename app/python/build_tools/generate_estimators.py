"""Writes facefactor/decomposition.py: a typed, documented class for each Method descriptor of the extension module."""

import argparse
import importlib.util
import math
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Descriptor = dict[str, Any]

# scikit-learn's name for a setting, where it has one. "lambda" is a Python keyword.
PARAMETER_NAMES = {
    "rank": "n_components",
    "iterations": "max_iter",
    "tolerance": "tol",
    "neighbours": "n_neighbors",
    "lambda": "lambda1",
}
# The robust projection needs a gallery of faces, and random_state seeds the whole fit.
OMITTED_KEYS = {"descriptor", "init-seed"}
OMITTED_CHOICES = {"robust"}
PROJECTION_HELP = {
    "nnls": '"nnls" gives non-negative codes.',
    "pseudo-inverse": '"pseudo-inverse" gives least-squares codes, as in the papers.',
    "orthonormal": '"orthonormal" gives coordinates in the span of the bases, which preserve distances.',
    "regression": '"regression" predicts the centered training codes, which carry the effect of the graph.',
}

HEADER = '''"""The factorizations, as scikit-learn transformers. Generated from FaceFactor's method descriptors."""

from typing import Literal

from facefactor._estimator import Decomposition, WeightedDecomposition
from facefactor._inputs import RandomStateLike
from facefactor._nmf import NMF

__all__ = {names!r}
'''


@dataclass(frozen=True)
class Parameter:
    name: str
    annotation: str
    default: object
    help: str
    # The key of the setting, if the parameter is one.
    key: str = ""


COMMON_PARAMETERS = [
    Parameter("random_state", "RandomStateLike", None, "Seeds the initialization and any other random choice."),
    Parameter("n_jobs", "int | None", None, "The maximum number of threads. None and -1 mean all cores."),
]
IMAGE_SHAPE = Parameter(
    "image_shape",
    "tuple[int, int] | None",
    None,
    "The height and width, if the samples are images in C order. Without it, they are feature vectors.",
)


def make_class_name(method: Descriptor) -> str:
    """Capitalizes the parts of the id that are words of the title, and writes the acronyms in upper case."""
    words = method["title"].split()
    return "".join(part.title() if part.title() in words else part.upper() for part in method["id"].split("-"))


def make_parameter(spec: Descriptor) -> Parameter:
    key, default, help_text = spec["key"], spec["default"], spec["help"].replace(".\n", ". ").replace("\n", "; ")
    name = PARAMETER_NAMES.get(key, key.replace("-", "_").replace(".", "_"))
    if spec["type"] in ("integer", "real"):
        number = int if spec["type"] == "integer" else float
        upper = f" to {spec['maximum']:.10g}" if math.isfinite(spec["maximum"]) else ""
        help_text += f" From {spec['minimum']:.10g}{upper}."
        if default == "auto":
            return Parameter(name, f"{number.__name__} | Literal['auto'] | None", default, help_text, key)
        return Parameter(name, number.__name__, number(default), help_text, key)
    if spec["type"] == "flag":
        return Parameter(name, "bool", default == "true", help_text, key)
    if spec["type"] != "choice":
        return Parameter(name, "str", default, help_text, key)
    choices = [choice for choice in spec["choices"] if choice not in OMITTED_CHOICES]
    if key == "projection" and "nnls" in choices:
        # As for scikit-learn's NMF, transform then gives codes that reconstruct X.
        help_text = " ".join(["What transform computes.", *(PROJECTION_HELP[choice] for choice in choices)])
        help_text += f' The command line, which recognizes faces, defaults to "{default}".'
        default = "nnls"
    return Parameter(name, f"Literal{choices!r}", default, help_text, key)


def list_parameters(method: Descriptor) -> list[Parameter]:
    specs = [
        spec
        for spec in method["parameters"]
        if spec["key"] not in OMITTED_KEYS
        and (spec["type"] != "choice" or len(set(spec["choices"]) - OMITTED_CHOICES) > 1)
    ]
    parameters = sorted(map(make_parameter, specs), key=lambda parameter: parameter.key != "rank")
    takes_images = any(parameter.key in ("mask", "graph.features") for parameter in parameters)
    return [*parameters, *([IMAGE_SHAPE] if takes_images else []), *COMMON_PARAMETERS]


def format_docstring(method: Descriptor, parameters: list[Parameter]) -> str:
    def wrap(text: str, indent: str = "") -> str:
        return textwrap.fill(text, 110, initial_indent=indent, subsequent_indent=indent)

    lines = [wrap(f"{method['title']}. {method['summary']}"), "", f"    {method['formula']}", ""]
    lines.append(wrap("In the formula, each column of X is a sample, W holds the bases and H the codes."))
    if method["accepts_missing"]:
        lines.append("NaN in X is a missing value.")
    if method["needs_labels"]:
        lines.append("fit requires class labels y.")
    lines += ["", "Parameters", "----------"]
    for parameter in parameters:
        lines.append(f"{parameter.name} : {parameter.annotation}, default={parameter.default!r}")
        lines.append(wrap(parameter.help, "    "))
    lines += ["", "See Also", "--------", "facefactor.Decomposition : The methods and fitted attributes."]
    if method["citation"]:
        lines += ["", "References", "----------", wrap(method["citation"] + ".")]
    return "\n".join(lines).replace("\\", "\\\\")


def format_class(method: Descriptor) -> str:
    parameters = list_parameters(method)
    keys = {parameter.name: parameter.key for parameter in parameters if parameter.key}
    signature = [f"{parameter.name}: {parameter.annotation} = {parameter.default!r}" for parameter in parameters]
    signature.insert(1, "*")
    body = [
        f'"""{format_docstring(method, parameters)}\n"""\n',
        f"_method_id = {method['id']!r}",
        f"_setting_keys = {keys!r}",
        f"_needs_non_negative = {method['needs_non_negative']}",
        f"_accepts_missing = {method['accepts_missing']}",
        f"_needs_labels = {method['needs_labels']}\n",
        "def __init__(",
        *(f"    {argument}," for argument in ["self", *signature]),
        ") -> None:",
        *(f"    self.{parameter.name} = {parameter.name}" for parameter in parameters),
    ]
    base = "WeightedDecomposition" if "image_weights" in keys else "Decomposition"
    return f"class {make_class_name(method)}({base}):\n" + textwrap.indent("\n".join(body), "    ") + "\n"


def load_descriptors(module_path: Path) -> list[Descriptor]:
    """Loads the extension module alone, since the package needs scikit-learn and the generated file."""
    spec = importlib.util.spec_from_file_location("_core", module_path)
    assert spec is not None
    assert spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return list(module.describe_methods())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    methods = load_descriptors(arguments.module)
    header = HEADER.format(names=[make_class_name(method) for method in methods])
    # NMF has scikit-learn's parameters instead of its descriptor's.
    classes = [format_class(method) for method in methods if method["id"] != "nmf"]
    arguments.output.write_text("\n\n".join([header, *classes]), "utf-8")


if __name__ == "__main__":
    main()
