#include "core/io/datasets/sample_lookup.h"

#include "core/io/datasets/column_table.h"
#include "core/io/files/qt_text.h"
#include "core/io/images/image_formats.h"

namespace facefactor {
namespace {

/// `path`, then without its first directory, and so on. Accents are composed, since macOS decomposes those of files.
Strings listPathSuffixes(const QString& path) {
    Strings suffixes{normalizeListedPath(path.normalized(QString::NormalizationForm_C))};
    for (std::size_t slash = 0; (slash = suffixes.back().find('/')) != std::string::npos;)
        suffixes.push_back(suffixes.back().substr(slash + 1));
    return suffixes;
}

} // namespace

SampleLookup::SampleLookup(const Dataset& dataset) {
    for (int sample = 0; sample < std::ssize(dataset.samples); ++sample) {
        const auto addSuffix = [&](const std::string& suffix) {
            if (const auto [entry, isNew] = bySuffix_.emplace(suffix, sample); !isNew)
                entry->second.reset();
        };
        const Strings suffixes = listPathSuffixes(toQString(dataset.samples[sample].name));
        byName_.emplace(suffixes.front(), sample);
        for (const std::string& suffix : suffixes) {
            addSuffix(suffix);
            if (hasImageExtension(suffix))
                addSuffix(suffix.substr(0, suffix.rfind('.')));
        }
    }
}

std::optional<int> SampleLookup::findSample(const QString& path) const {
    const Strings suffixes = listPathSuffixes(path);
    if (const auto found = bySuffix_.find(suffixes.front()); found != bySuffix_.end() && found->second)
        return found->second;
    for (const std::string& suffix : suffixes) {
        if (const auto found = byName_.find(suffix); found != byName_.end())
            return found->second;
    }
    return std::nullopt;
}

} // namespace facefactor
