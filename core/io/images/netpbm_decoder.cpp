#include "core/io/images/netpbm_decoder.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/images/image_formats.h"

#include <QtEndian>

#include <algorithm>
#include <charconv>

namespace facefactor {
namespace {

/// Removes leading whitespace, comments and one header number from `rest`, and returns the number.
int consumeHeaderNumber(std::string_view& rest) {
    while (!rest.empty() && (rest.front() == '#' || rest.front() <= ' '))
        rest.remove_prefix(rest.front() == '#' ? std::min(rest.find_first_of("\r\n"), rest.size()) : 1);
    int number = 0;
    rest.remove_prefix(std::from_chars(rest.data(), rest.data() + rest.size(), number).ptr - rest.data());
    if (number < 1 || number > 1 << 28 || rest.empty())
        throw Error(truncatedImageMessage);
    return number;
}

} // namespace

cv::Mat decode16BitPgm(std::string_view bytes) {
    const char kind = bytes[1];
    if (kind < '4')
        return {};
    std::string_view rest = bytes.substr(2);
    const int width = consumeHeaderNumber(rest);
    const int height = consumeHeaderNumber(rest);
    const int maxValue = kind == '4' ? 1 : consumeHeaderNumber(rest);
    const bool hasWindowsLineEnd = rest.starts_with("\r\n");
    rest.remove_prefix(1);
    const std::size_t rowLength =
        kind == '4' ? (width + 7) / 8 : width * (kind == '6' ? 3 : 1) * (maxValue > 255 ? 2 : 1);
    if (rest.size() < rowLength * height)
        return {};
    // A trailing newline or further frames are allowed.
    const std::string_view surplus = rest.substr(rowLength * height);
    const bool isHarmless = trimWhitespace(surplus).empty() ||
                            (surplus.size() > rowLength && detectImageFormat(trimWhitespace(surplus)) != nullptr);
    if (!surplus.empty() && (hasWindowsLineEnd || !isHarmless))
        throw Error("The image is damaged: it is longer than its header says, as after a change of line endings.");
    if (kind != '5' || maxValue <= 255)
        return {};
    cv::Mat gray(height, width, CV_16UC1);
    qFromBigEndian<quint16>(rest.data(), Index{width} * height, gray.data);
    gray.convertTo(gray, CV_32F, 1.0 / maxValue);
    return gray;
}

} // namespace facefactor
