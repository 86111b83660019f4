#include "core/io/datasets/mat_values.h"

#include "core/base/error.h"
#include "core/data/image_operations.h"
#include "core/io/datasets/matrix_geometry.h"

#include <QStringList>

#include <algorithm>

namespace facefactor {
namespace {

using MatCells = std::vector<const matvar_t*>;

template <typename Scalar>
void convertValues(const void* source, matio_types type, Scalar* target, Index count) {
    const auto convertFrom = [&]<typename Stored>(Stored /*example*/) {
        const auto* values = static_cast<const Stored*>(source);
        std::transform(values, values + count, target, [](Stored value) { return static_cast<Scalar>(value); });
    };
    switch (type) {
    case MAT_T_DOUBLE:
        return convertFrom(double{});
    case MAT_T_SINGLE:
        return convertFrom(float{});
    case MAT_T_INT8:
        return convertFrom(std::int8_t{});
    case MAT_T_UINT8:
        return convertFrom(std::uint8_t{});
    case MAT_T_INT16:
        return convertFrom(std::int16_t{});
    case MAT_T_UINT16:
    case MAT_T_UTF16:
        return convertFrom(std::uint16_t{});
    case MAT_T_INT32:
        return convertFrom(std::int32_t{});
    case MAT_T_UINT32:
    case MAT_T_UTF32:
        return convertFrom(std::uint32_t{});
    case MAT_T_INT64:
        return convertFrom(std::int64_t{});
    case MAT_T_UINT64:
        return convertFrom(std::uint64_t{});
    default:
        throw Error(
            std::format("A variable of the matrix file has the unsupported matio type {}.", static_cast<int>(type)),
            field::dataset);
    }
}

/// Returns nullopt unless each cell is empty or holds one string or one number.
std::optional<Strings> readCellStrings(const MatCells& cells) {
    Strings texts;
    for (const matvar_t* cell : cells) {
        const MatVariable content = cell != nullptr ? describeMatVariable(*cell) : MatVariable{};
        if (cell == nullptr || content.getValueCount() == 0)
            texts.emplace_back();
        else if (content.kind == MatVariable::Kind::String && content.shape[0] == 1)
            texts.push_back(readCharacterRows(*cell).front());
        else if (content.kind == MatVariable::Kind::Numeric && content.getValueCount() == 1 && cell->data != nullptr)
            texts.push_back(toText(readDenseMatrix<double>(*cell)(0)));
        else
            return std::nullopt;
    }
    return texts;
}

/// Appends a cell's image, stack, flattened images (as columns) or nested cells. Returns false for any other content.
bool addCellImages(const matvar_t* cell, std::vector<Image>& images) {
    if (cell == nullptr || describeMatVariable(*cell).getValueCount() == 0)
        return true;
    if (cell->class_type == MAT_C_CELL)
        return std::ranges::all_of(getChildren(*cell),
                                   [&](const matvar_t* inner) { return addCellImages(inner, images); });
    MatVariable content = describeMatVariable(*cell);
    if (content.kind != MatVariable::Kind::Numeric || cell->data == nullptr)
        return false;
    Matrix values = readDenseMatrix<float>(*cell);
    mergeColorAxis(values, content.shape, 2);
    Index width = content.shape[1];
    if (content.shape.size() == 2 && !isImageShape(content.shape[0], width)) {
        if (values.rows() < values.cols())
            values.transposeInPlace();
        width = 1;
    }
    for (Index column = 0; column < values.cols(); column += width)
        images.emplace_back(values.middleCols(column, width));
    return true;
}

/// `grid` is the shape of the cell array. A cell with several images is treated as one person.
MatVariables unpackCells(const std::string& name, const MatCells& cells, const std::vector<Index>& grid) {
    if (auto texts = readCellStrings(cells))
        return {makeStringVariable(name, std::move(*texts))};
    std::vector<Image> images;
    Strings cellOfImage;
    for (std::size_t i = 0; i < cells.size(); ++i) {
        if (!addCellImages(cells[i], images))
            return {{name, MatVariable::Kind::Other, grid}};
        cellOfImage.resize(images.size(), std::to_string(i + 1));
    }
    const ImageSize size = images.empty() ? ImageSize{} : getImageSize(images.front());
    MatVariable stack{name, MatVariable::Kind::Numeric, {size.height, size.width, std::ssize(images)}};
    const auto isCompatible = [&](const Image& image) {
        return getImageSize(image) == size || (size.width > 1 && image.cols() > 1);
    };
    if (images.empty() || !std::ranges::all_of(images, isCompatible))
        return {{name, MatVariable::Kind::Other, grid}};
    stack.checkSizeLimit();
    std::vector<float> values;
    for (const Image& image : images) {
        const Image fitted = resizeImage(image, size);
        values.insert(values.end(), fitted.data(), fitted.data() + fitted.size());
    }
    const bool hasOneImagePerCell =
        images.size() == cells.size() && std::ranges::adjacent_find(cellOfImage) == cellOfImage.end();
    std::vector<Index> shape{size.height, size.width};
    shape.append_range(hasOneImagePerCell ? grid : std::vector{std::ssize(images)});
    std::erase(shape, 1);
    shape.resize(std::max<std::size_t>(shape.size(), 2), 1);
    MatVariables found{makeNumericVariable(name, shape, std::move(values))};
    if (!hasOneImagePerCell)
        found.push_back(makeStringVariable("cell of " + name, std::move(cellOfImage)));
    return found;
}

} // namespace

MatVariable describeMatVariable(const matvar_t& stored) {
    MatVariable variable{stored.name != nullptr ? stored.name : ""};
    variable.shape.assign(stored.dims, stored.dims + (stored.dims != nullptr ? stored.rank : 0));
    if (stored.class_type == MAT_C_OPAQUE || stored.class_type == MAT_C_OBJECT)
        variable.kind = MatVariable::Kind::Object;
    if (variable.shape.size() < 2 || stored.isComplex != 0)
        variable.shape.resize(std::max<std::size_t>(variable.shape.size(), 2));
    else if (stored.class_type == MAT_C_CHAR)
        variable.kind = MatVariable::Kind::String;
    else if (stored.class_type >= MAT_C_SPARSE && stored.class_type <= MAT_C_UINT64)
        variable.kind = MatVariable::Kind::Numeric;
    return variable;
}

template <typename Scalar>
Eigen::MatrixX<Scalar> readDenseMatrix(const matvar_t& stored) {
    const MatVariable variable = describeMatVariable(stored);
    const Index rows = variable.shape[0];
    Eigen::MatrixX<Scalar> numbers(rows, rows > 0 ? variable.getValueCount() / rows : 0);
    if (stored.class_type != MAT_C_SPARSE) {
        convertValues(stored.data, stored.data_type, numbers.data(), numbers.size());
        return numbers;
    }
    const auto& sparse = *static_cast<const mat_sparse_t*>(stored.data);
    std::vector<Scalar> values(std::min(sparse.ndata, sparse.nir));
    convertValues(sparse.data, stored.data_type, values.data(), std::ssize(values));
    numbers.setZero();
    for (Index column = 0; column < numbers.cols() && column + 1 < sparse.njc; ++column) {
        for (std::size_t i = sparse.jc[column]; i < sparse.jc[column + 1] && i < values.size(); ++i) {
            if (sparse.ir[i] < rows)
                numbers(sparse.ir[i], column) = values[i];
        }
    }
    return numbers;
}

Strings readCharacterRows(const matvar_t& stored) {
    if (stored.data == nullptr)
        return {""};
    QList<uint> characters;
    if (stored.data_type == MAT_T_UTF8) {
        characters =
            QString::fromUtf8(static_cast<const char*>(stored.data), static_cast<qsizetype>(stored.nbytes)).toUcs4();
    } else {
        characters.resize(describeMatVariable(stored).getValueCount());
        convertValues(stored.data, stored.data_type, characters.data(), characters.size());
    }
    QStringList rows(static_cast<qsizetype>(stored.dims[0]));
    for (qsizetype i = 0; i < characters.size() && !rows.isEmpty(); ++i) {
        if (characters[i] != 0)
            rows[i % rows.size()] += QStringView(QChar::fromUcs4(characters[i]));
    }
    Strings texts;
    for (const auto& row : rows)
        texts.push_back(row.trimmed().toStdString());
    return texts;
}

template Eigen::MatrixXf readDenseMatrix<float>(const matvar_t&);
template Eigen::MatrixXd readDenseMatrix<double>(const matvar_t&);

std::span<matvar_t* const> getChildren(const matvar_t& stored) {
    if ((stored.class_type != MAT_C_CELL && stored.class_type != MAT_C_STRUCT) || stored.data == nullptr)
        return {};
    return {static_cast<matvar_t* const*>(stored.data), stored.nbytes / sizeof(matvar_t*)};
}

MatVariables unpackVariable(const std::string& name, const matvar_t& stored) {
    MatVariable variable = describeMatVariable(stored);
    variable.name = name;
    const auto children = getChildren(stored);
    if (stored.class_type == MAT_C_CELL)
        return unpackCells(name, {children.begin(), children.end()}, variable.shape);
    if (stored.class_type == MAT_C_STRUCT) {
        MatVariables found;
        const std::size_t fieldCount = Mat_VarGetNumberOfFields(const_cast<matvar_t*>(&stored));
        for (std::size_t field = 0; field < fieldCount; ++field) {
            const char* fieldName = Mat_VarGetStructFieldnames(&stored)[field];
            const std::string path = name + "." + (fieldName != nullptr ? fieldName : "");
            MatCells cells;
            for (std::size_t i = field; i < children.size(); i += fieldCount)
                cells.push_back(children[i]);
            found.append_range(cells.size() == 1 && cells[0] != nullptr ? unpackVariable(path, *cells[0])
                                                                        : unpackCells(path, cells, variable.shape));
        }
        return found;
    }
    variable.checkSizeLimit();
    if (variable.kind == MatVariable::Kind::String)
        return {makeStringVariable(name, readCharacterRows(stored))};
    if (variable.kind == MatVariable::Kind::Numeric && stored.data != nullptr) {
        const auto values = std::make_shared<const Eigen::MatrixXd>(readDenseMatrix<double>(stored));
        variable.readFloats = [values] { return Matrix(values->cast<float>()); };
        variable.readDoubles = [values] { return *values; };
    } else if (variable.kind == MatVariable::Kind::Numeric) {
        variable.kind = MatVariable::Kind::Other;
    }
    return {variable};
}

} // namespace facefactor
