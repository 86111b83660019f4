#include "core/base/named_matrices.h"

#include "core/base/error.h"

#include <format>
#include <string>

namespace facefactor {

const Matrix& requireMatrix(const NamedMatrices& matrices, std::string_view owner, std::string_view name, Index rows,
                            Index columns) {
    const auto found = matrices.find(std::string(name));
    if (found == matrices.end())
        throw Error(std::format("The model is damaged: its {}'s '{}' is missing.", owner, name));
    const Matrix& matrix = found->second;
    const Index expectedRows = rows < 0 ? matrix.rows() : rows;
    const Index expectedColumns = columns < 0 ? matrix.cols() : columns;
    if (matrix.rows() != expectedRows || matrix.cols() != expectedColumns)
        throw Error(std::format("The model is damaged: its {}'s '{}' is {} x {}, but must be {} x {}.", owner, name,
                                matrix.rows(), matrix.cols(), expectedRows, expectedColumns));
    return matrix;
}

} // namespace facefactor
