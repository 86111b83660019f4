#include "core/io/datasets/numpy_file.h"

#include "core/base/cancellation.h"
#include "core/base/error.h"
#include "core/io/datasets/matrix_labels.h"
#include "core/io/files/qt_text.h"
#include "core/io/files/read_limits.h"
#include "core/io/storage/zip.h"

#include <QDir>
#include <QFloat16>
#include <QRegularExpression>
#include <QtEndian>

#include <algorithm>
#include <array>
#include <bit>
#include <format>

namespace facefactor {
namespace {

struct NumpyArray {
    std::string bytes;
    std::size_t start = 0;
    /// NumPy's dtype kind character.
    char type = 0;
    Index itemLength = 0;
    bool isBigEndian = false;
    bool isInFortranOrder = false;
    std::vector<Index> shape{};

    template <typename Stored>
    [[nodiscard]] Stored readItem(Index index) const {
        std::array<char, sizeof(Stored)> raw{};
        std::copy_n(&bytes[start + index * sizeof(Stored)], raw.size(), raw.begin());
        if (isBigEndian)
            std::ranges::reverse(raw);
        return std::bit_cast<Stored>(raw);
    }

    /// Calls `visit` with each item's index in the file, in column-major order.
    void forEachIndex(const auto& visit) const {
        std::vector<Index> strides(shape.size());
        Index count = 1;
        for (std::size_t i = 0; i < shape.size(); ++i) {
            const std::size_t axis = isInFortranOrder ? i : shape.size() - 1 - i;
            strides[axis] = std::exchange(count, count * shape[axis]);
        }
        for (Index column = 0; count > 0 && column < count / shape[0]; ++column) {
            throwIfCanceled();
            Index first = 0;
            for (Index axis = 1, rest = column; axis < std::ssize(shape); rest /= shape[axis++])
                first += rest % shape[axis] * strides[axis];
            for (Index row = 0; row < shape[0]; ++row)
                visit(first + row * strides[0]);
        }
    }

    template <typename Scalar>
    [[nodiscard]] Eigen::MatrixX<Scalar> readNumbers() const {
        const Index count = (std::ssize(bytes) - static_cast<Index>(start)) / itemLength;
        Eigen::MatrixX<Scalar> values(shape[0], count / std::max<Index>(shape[0], 1));
        const auto fillFrom = [&]<typename... Stored>() {
            Scalar* next = values.data();
            ((sizeof(Stored) == static_cast<std::size_t>(itemLength)
                  ? forEachIndex([&](Index index) { *next++ = static_cast<Scalar>(readItem<Stored>(index)); })
                  : void()),
             ...);
        };
        if (type == 'f')
            fillFrom.template operator()<qfloat16, float, double>();
        else if (type == 'i')
            fillFrom.template operator()<std::int8_t, std::int16_t, std::int32_t, std::int64_t>();
        else
            fillFrom.template operator()<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>();
        return values;
    }

    [[nodiscard]] Strings readStrings() const {
        Strings all;
        forEachIndex([&](Index index) {
            std::u32string characters;
            for (Index i = 0; type == 'U' && i < itemLength / 4; ++i)
                characters += readItem<char32_t>(index * itemLength / 4 + i);
            QString text = type == 'U' ? QString::fromStdU32String(characters)
                                       : toQString(bytes.substr(start + index * itemLength, itemLength));
            all.push_back(text.remove(QChar::Null).trimmed().toStdString());
        });
        return all;
    }
};

MatVariable parseNumpyVariable(const std::string& name, std::string bytes) {
    // The header is a Python dictionary, so its keys come in any order and in either kind of quotes.
    static const QRegularExpression layout(
        R"((?s)^(?=.*['"]descr['"]\s*:\s*(?:['"]([<>|=]?)([a-zA-Z])(\d{0,6})|\[)))"
        R"((?=.*['"]fortran_order['"]\s*:\s*(True|False))(?=.*['"]shape['"]\s*:\s*\(([\d, L]*)\)))");
    const Error corruptionError(std::format("The NumPy array '{}' is cut off or damaged.", name), field::dataset);
    if (bytes.size() < 12 || !bytes.starts_with("\x93NUMPY"))
        throw Error(corruptionError);
    const std::size_t start = bytes[6] == 1 ? 10 + qFromLittleEndian<quint16>(&bytes[8])
                                            : 12 + std::size_t{qFromLittleEndian<quint32>(&bytes[8])};
    const auto match = layout.match(QString::fromLatin1(QByteArray::fromStdString(bytes.substr(0, start))));
    if (!match.hasMatch() || start > bytes.size())
        throw Error(corruptionError);
    const char type = match.captured(2).isEmpty() ? 'V' : match.captured(2).at(0).toLatin1();
    const Index itemLength = match.captured(3).toLongLong() * (type == 'U' ? 4 : 1);
    MatVariable variable{.name = name,
                         .kind = type == 'O' ? MatVariable::Kind::Object : MatVariable::Kind::Other,
                         .prefersRowMajor = true};
    for (const QString& length : match.captured(5).remove('L').remove(' ').split(',', Qt::SkipEmptyParts))
        variable.shape.push_back(length.toLongLong());
    variable.shape.resize(std::max<std::size_t>(variable.shape.size(), 2), 1);
    const bool isNumber = std::string_view("fiub").contains(type) &&
                          std::has_single_bit(static_cast<std::size_t>(itemLength)) && itemLength <= 8 &&
                          (type != 'f' || itemLength > 1);
    if ((!isNumber && type != 'U' && type != 'S') || itemLength == 0 || variable.getValueCount() == 0)
        return variable;
    variable.checkSizeLimit();
    if (std::cmp_less(bytes.size() - start, variable.getValueCount() * itemLength))
        throw Error(corruptionError);
    // NumPy ignores what follows the array too.
    bytes.resize(start + variable.getValueCount() * itemLength);
    const auto array =
        std::make_shared<const NumpyArray>(std::move(bytes), start, type, itemLength, match.captured(1) == ">",
                                           match.captured(4) == "True", variable.shape);
    variable.kind = isNumber ? MatVariable::Kind::Numeric : MatVariable::Kind::String;
    variable.readFloats = [array] { return array->readNumbers<float>(); };
    variable.readDoubles = [array] { return array->readNumbers<double>(); };
    variable.readStrings = [array] { return array->readStrings(); };
    return variable;
}

MatVariable readNpyFile(const QFileInfo& info) {
    QFile file(info.filePath());
    if (file.size() > limit::matrixValues * 8)
        throw Error(std::format("'{}' is larger than the limit of {} million values.", info.filePath().toStdString(),
                                limit::matrixValues / 1'000'000),
                    field::dataset);
    if (!file.open(QIODevice::ReadOnly))
        throw Error(std::format("'{}' cannot be opened.", info.filePath().toStdString()), field::dataset);
    std::string bytes(file.size(), '\0');
    bytes.resize(std::max<qint64>(file.read(bytes.data(), file.size()), 0));
    return parseNumpyVariable(info.completeBaseName().toStdString(), std::move(bytes));
}

/// The base name without the words that mean images or labels.
QString stripRoleWords(const QFileInfo& file) {
    static const QRegularExpression roles("labels?|targets?|gnd|class(es)?|names|people|persons?|subjects?|images?|"
                                          "imgs?|faces?|data|fea(tures)?|^[xy]|[xy]$|[-_. ]");
    return file.completeBaseName().toLower().remove(roles);
}

} // namespace

MatVariable readNpyVariable(const std::filesystem::path& path) {
    return readNpyFile(QFileInfo(fromPath(path)));
}

MatVariables listNpyVariables(const std::filesystem::path& path) {
    const QFileInfo images(fromPath(path));
    MatVariables variables{readNpyFile(images)};
    for (const QFileInfo& other : images.dir().entryInfoList({"*.npy"}, QDir::Files, QDir::Name)) {
        const QString name = other.completeBaseName();
        if (other != images && other.size() < images.size() && stripRoleWords(other) == stripRoleWords(images) &&
            (isLabelName(name.toStdString()) || name.endsWith("_y", Qt::CaseInsensitive)))
            variables.push_back(readNpyFile(other));
    }
    return variables;
}

MatVariables listNpzVariables(const std::filesystem::path& path) {
    std::optional<ZipMembers> members;
    try {
        members = readZip(path, [](const std::string& name) { return name.ends_with(".npy"); });
    } catch (const Error& error) {
        throw Error(std::format("'{}' is damaged: {}.", path.string(), error.what()), field::dataset);
    }
    if (!members)
        throw Error(std::format("'{}' is cut off or damaged, or is not a NumPy file.", path.string()), field::dataset);
    MatVariables variables;
    for (auto& [name, bytes] : *members)
        variables.push_back(parseNumpyVariable(name.substr(0, name.rfind('.')), std::move(bytes)));
    return variables;
}

} // namespace facefactor
