#include "core/io/storage/npy.h"

#include "core/base/error.h"

#include <QRegularExpression>
#include <QtEndian>

#include <bit>
#include <format>

namespace facefactor {
namespace {

static_assert(std::endian::native == std::endian::little, "Values are copied as they lie in memory");

constexpr std::string_view npyMagic{"\x93NUMPY\x01\x00", 8};
constexpr std::size_t npyPreamble = npyMagic.size() + sizeof(quint16);
constexpr std::size_t npyAlignment = 64;

template <typename Array>
constexpr const char* npyType = std::is_same_v<typename Array::Scalar, float> ? "<f4"
                                : std::is_same_v<typename Array::Scalar, int> ? "<i4"
                                                                              : "|u1";

std::string encodeNpyHeader(std::string_view type, std::string_view shape) {
    std::string header = std::format("{{'descr': '{}', 'fortran_order': True, 'shape': ({}), }}", type, shape);
    header.append(npyAlignment - 1 - (npyPreamble + header.size()) % npyAlignment, ' ').push_back('\n');
    std::string bytes(npyMagic);
    bytes.resize(npyPreamble);
    qToLittleEndian(static_cast<quint16>(header.size()), &bytes[npyMagic.size()]);
    return bytes + header;
}

} // namespace

template <typename Array>
std::string encodeNpy(const Array& array) {
    const std::string columns = Array::IsVectorAtCompileTime ? "" : std::format(" {}", array.cols());
    return encodeNpyHeader(npyType<Array>, std::format("{},{}", array.rows(), columns))
        .append(reinterpret_cast<const char*>(array.data()), array.size() * sizeof(typename Array::Scalar));
}

std::string encodeTextNpy(const Strings& texts) {
    std::vector<std::u32string> rows;
    std::size_t length = 1;
    for (const std::string& text : texts)
        length = std::max(length, rows.emplace_back(QString::fromStdString(text).toStdU32String()).size());
    std::string bytes = encodeNpyHeader(std::format("<U{}", length), std::format("{},", rows.size()));
    for (std::u32string& row : rows) {
        row.resize(length);
        bytes.append(reinterpret_cast<const char*>(row.data()), length * sizeof(char32_t));
    }
    return bytes;
}

template <typename Array>
Array decodeNpy(std::string_view bytes) {
    using Scalar = typename Array::Scalar;
    static const QRegularExpression layout(
        R"(^\{'descr': '(...)', 'fortran_order': (True|False), 'shape': \((\d{1,9}),(?: (\d{1,9}))?\), \} *\n$)");
    if (bytes.size() < npyPreamble || !bytes.starts_with(npyMagic))
        throw Error("it is not a NumPy array");
    const std::string_view header = bytes.substr(npyPreamble, qFromLittleEndian<quint16>(&bytes[npyMagic.size()]));
    const auto match = layout.match(QString::fromLatin1(header.data(), std::ssize(header)));
    const bool isVector = match.captured(4).isEmpty();
    if (match.captured(1) != npyType<Array> || isVector != bool{Array::IsVectorAtCompileTime})
        throw Error(std::format("it has the wrong type or number of dimensions (expected {}-D '{}')",
                                Array::IsVectorAtCompileTime ? 1 : 2, npyType<Array>));
    const Index rows = match.captured(3).toLongLong();
    const Index columns = isVector ? 1 : match.captured(4).toLongLong();
    const std::string_view values = bytes.substr(npyPreamble + header.size());
    if (values.size() != rows * columns * sizeof(Scalar))
        throw Error(std::format("its length of {} bytes does not match its shape {}x{}", values.size(), rows, columns));

    const bool isRowMajor = match.captured(2) == "False";
    Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic> stored(isRowMajor ? columns : rows,
                                                                 isRowMajor ? rows : columns);
    values.copy(reinterpret_cast<char*>(stored.data()), values.size());
    if (isRowMajor)
        stored.transposeInPlace();
    return stored;
}

template std::string encodeNpy(const Matrix&);
template std::string encodeNpy(const Vector&);
template std::string encodeNpy(const ByteImage&);
template std::string encodeNpy(const Eigen::VectorXi&);
template Matrix decodeNpy(std::string_view);
template Vector decodeNpy(std::string_view);
template ByteImage decodeNpy(std::string_view);

} // namespace facefactor
