#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

// Each function adds to the module facefactor._core, which _core.pyi documents.
namespace facefactor::python {

void bindMethods(nanobind::module_& module);
void bindNmf(nanobind::module_& module);
void bindSurvey(nanobind::module_& module);

} // namespace facefactor::python
