#pragma once

#include "core/io/datasets/mat_variable.h"

#include <matio.h>

#include <span>

namespace facefactor {

/// The name, kind and shape of `stored`, whose data need not have been read.
MatVariable describeMatVariable(const matvar_t& stored);

// The functions below require a variable whose data has been read.

/// `Scalar` is float or double.
template <typename Scalar>
Eigen::MatrixX<Scalar> readDenseMatrix(const matvar_t& stored);

Strings readCharacterRows(const matvar_t& stored);

/// Converts an array, or the images and labels inside a cell array or struct, to variables under `name`.
MatVariables unpackVariable(const std::string& name, const matvar_t& stored);

/// The cells, or the fields of each element in turn; empty for any other variable. Some may be null.
std::span<matvar_t* const> getChildren(const matvar_t& stored);

} // namespace facefactor
