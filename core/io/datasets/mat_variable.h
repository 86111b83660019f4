#pragma once

#include "core/base/text.h"

#include <functional>
#include <optional>

namespace facefactor {

/// An array in a MATLAB, NumPy or text file. Its values are read lazily.
struct MatVariable {
    /// An Object is one that only MATLAB or Python can read, such as a string array or a pickle.
    enum class Kind { Numeric, String, Object, Other };

    std::string name;
    Kind kind = Kind::Other;
    /// Has at least two dimensions.
    std::vector<Index> shape{};
    /// Dense, with the first axis as rows and all others as columns.
    std::function<Matrix()> readFloats{};
    std::function<Eigen::MatrixXd()> readDoubles{};
    /// One for each row of characters, or for each cell.
    std::function<Strings()> readStrings{};
    /// The source format usually flattens images in row-major order.
    bool prefersRowMajor = false;
    /// For a concatenated variable: the name and sample count of each part.
    std::vector<std::pair<std::string, Index>> parts{};
    /// Its title or its position in the file identifies it as the labels.
    bool isDefaultLabels = false;
    /// For a text table: the lines that were left out because they are sums or means of the others.
    std::vector<Index> summaryLines{};
    /// For a text table whose titles number the pixels in another order than that of the columns: each pixel's column.
    std::vector<int> pixelOrder{};

    /// Saturates at 1e18, since a corrupt file can declare any shape.
    [[nodiscard]] Index getValueCount() const;
    /// For example "'fea' (400x1024)".
    [[nodiscard]] std::string describe() const;
    /// Throws an Error if the value count exceeds limit::matrixValues.
    void checkSizeLimit() const;
};

using MatVariables = std::vector<MatVariable>;

/// `values` are in column-major order: the first axis changes fastest.
MatVariable makeNumericVariable(std::string name, std::vector<Index> shape, std::vector<float> values);
MatVariable makeStringVariable(std::string name, Strings texts);

/// Concatenates the variables that `name` lists, as in "a+b". Returns nullopt if one is missing or the shapes differ.
std::optional<MatVariable> joinVariables(const MatVariables& variables, const std::string& name);

/// Appends a concatenated variable, such as "Xtrain+Xtest", for each set of training, validation and test parts.
MatVariables addJoinedVariables(MatVariables variables);

} // namespace facefactor
