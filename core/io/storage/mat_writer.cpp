#include "core/io/storage/mat_writer.h"

#include "core/io/files/atomic_file.h"
#include "core/io/files/qt_text.h"

#include <QTemporaryFile>
#include <matio.h>

#include <cerrno>
#include <format>

namespace facefactor {
namespace {

using MatArray = std::unique_ptr<matvar_t, decltype(&Mat_VarFree)>;

/// matio copies the values.
MatArray makeMatArray(const char* name, matio_classes kind, matio_types type, Index rows, Index columns,
                      const void* values) {
    std::array shape{static_cast<std::size_t>(rows), static_cast<std::size_t>(columns)};
    return {Mat_VarCreate(name, kind, type, 2, shape.data(), const_cast<void*>(values), 0), Mat_VarFree};
}

MatArray makeMatString(const char* name, const std::string& value) {
    const QString text = toQString(value);
    // A character outside the BMP has length 1 in SciPy but 2 in UTF-16, so such strings are written as UTF-8.
    const Index characterCount = text.toUcs4().size();
    return characterCount == text.size() ? makeMatArray(name, MAT_C_CHAR, MAT_T_UTF16, 1, characterCount, text.utf16())
                                         : makeMatArray(name, MAT_C_CHAR, MAT_T_UTF8, 1, characterCount, value.c_str());
}

bool writeMatArrays(const std::vector<std::shared_ptr<matvar_t>>& variables, const QString& fileName) {
    errno = 0;
    std::unique_ptr<mat_t, decltype(&Mat_Close)> file(Mat_CreateVer(QFile::encodeName(fileName), nullptr, MAT_FT_MAT5),
                                                      Mat_Close);
    for (const auto& variable : variables) {
        if (!file || Mat_VarWrite(file.get(), variable.get(), MAT_COMPRESSION_NONE) != 0)
            return false;
    }
    file.reset();
    // matio ignores failed writes, so only errno shows them.
    return errno != ENOSPC && errno != EDQUOT && errno != EFBIG && errno != EIO;
}

} // namespace

void MatWriter::addMatrix(const std::string& name, const MatrixView& matrix) {
    constexpr std::size_t maxBytes = 2'000'000'000;
    if (matrix.size() * sizeof(double) > maxBytes)
        throw Error(std::format(
            "'{}' takes more than the 2 GB that a MATLAB variable can. Use fewer or smaller images.", name));
    const Eigen::MatrixXd values = matrix.cast<double>();
    variables_.emplace_back(
        makeMatArray(name.c_str(), MAT_C_DOUBLE, MAT_T_DOUBLE, values.rows(), values.cols(), values.data()));
}

void MatWriter::addNumber(const std::string& name, double number) {
    variables_.emplace_back(makeMatArray(name.c_str(), MAT_C_DOUBLE, MAT_T_DOUBLE, 1, 1, &number));
}

void MatWriter::addIndices(const std::string& name, const std::vector<int>& indices) {
    addMatrix(
        name,
        (Eigen::Map<const Eigen::VectorXi>(indices.data(), std::ssize(indices)).array() + 1).cast<float>().matrix());
}

void MatWriter::addText(const std::string& name, const std::string& text) {
    variables_.emplace_back(makeMatString(name.c_str(), text));
}

void MatWriter::addTexts(const std::string& name, const Strings& texts) {
    MatArray cells = makeMatArray(name.c_str(), MAT_C_CELL, MAT_T_CELL, std::ssize(texts), 1, nullptr);
    for (int i = 0; i < std::ssize(texts); ++i)
        Mat_VarSetCell(cells.get(), i, makeMatString(nullptr, texts[i]).release());
    variables_.emplace_back(std::move(cells));
}

void MatWriter::write(const std::filesystem::path& path) const {
    const auto writeVariables = [&](QIODevice& target) {
        // matio writes only to a file that it opens itself.
        QTemporaryFile temporaryFile(fromPath(std::filesystem::absolute(path).parent_path() / ".facefactor-XXXXXX"));
        if (!temporaryFile.open() || !writeMatArrays(variables_, temporaryFile.fileName())) {
            const std::string reason = std::generic_category().message(errno);
            throw Error(std::format("Cannot write '{}': {}.", fromPath(path).toStdString(), reason));
        }
        target.write(temporaryFile.readAll());
    };
    writeAtomically(path, writeVariables, FileContent::Faces);
}

} // namespace facefactor
