#pragma once

#include "core/io/datasets/mat_variable.h"
#include "core/io/datasets/readers.h"

namespace facefactor {

/// The variable of a file that `embed` wrote.
inline constexpr const char* embeddingsVariable = "embeddings";

struct DataVariable {
    MatVariable variable;
    /// The names of all variables that the user may choose instead.
    Strings choices;
};

/// The variable that holds the samples: the requested one, or the only plausible one. A requested join, such as "a+b",
/// is appended to `variables`. Throws an AmbiguousVariableError if several are plausible, and an Error if none is.
DataVariable chooseDataVariable(MatVariables& variables, const ReadRequest& request);

/// A sentence that lists the variables, for error messages.
std::string describeVariables(const MatVariables& variables);

} // namespace facefactor
