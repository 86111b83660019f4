#include "core/io/datasets/file_names.h"

#include "core/base/text.h"

#include <QByteArray>

namespace facefactor {

std::string escapeFileName(std::string_view bytes) {
    const QByteArrayView view(bytes.data(), std::ssize(bytes));
    return view.isValidUtf8() ? std::string(bytes) : view.toByteArray().toPercentEncoding("/ ()+,").toStdString();
}

std::string normalizePersonName(const QString& name) {
    return name.normalized(QString::NormalizationForm_C).simplified().toStdString();
}

std::string_view getFileName(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

std::optional<std::string> findIgnoreReason(std::string_view path) {
    const std::string lower = toLowerAscii(path);
    for (const auto& part : splitText(lower, '/')) {
        if ((part.starts_with('.') && part != "..") || part == "__macosx" || part == "thumbs.db" ||
            part == "desktop.ini" || part == "@eadir" || part == "$recycle.bin")
            return "It is hidden or belongs to the operating system.";
    }
    if (lower.ends_with(".bad"))
        return "Its name marks it as a bad image.";
    if (getFileName(lower).find("_ambient.") != std::string_view::npos)
        return "It is an ambient frame, taken without light.";
    return std::nullopt;
}

} // namespace facefactor
