#pragma once

#include "core/io/datasets/mat_variable.h"

namespace facefactor {

/// A candidate label variable, with one entry of `people` per sample.
struct MatrixLabels {
    std::string variable;
    Strings people;
    /// The variable is named "gnd", "labels", "Y" or similar.
    bool hasLabelName = false;
    /// It has a label name, or some label occurs twice.
    bool isLikely = false;
    /// See MatVariable::isDefaultLabels.
    bool isDefault = false;
};

/// One label per row or element; empty if the variable cannot be labels. NaN gives an empty label.
Strings decodeLabels(const MatVariable& variable);

/// Whether every row, or every column, marks exactly one class.
bool isOneHot(const MatVariable& variable);

bool isLabelName(const std::string& name);

/// The variables that could label the first or the last axis of `data`, most likely first.
std::vector<MatrixLabels> findLabels(const std::vector<MatVariable>& variables, const MatVariable& data);

} // namespace facefactor
