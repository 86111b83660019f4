#pragma once

#include "core/base/error.h"
#include "core/base/text.h"

#include <format>

namespace facefactor {

/// The `id` of each entry of a registry of methods, kernels, classifiers or preprocessing steps.
template <typename Entry>
Strings listIds(const std::vector<Entry>& entries) {
    Strings ids;
    for (const auto& entry : entries)
        ids.push_back(entry.id);
    return ids;
}

/// The entry with this `id`, ignoring case and surrounding whitespace. Otherwise throws an Error for `field` that names
/// the kind of entry, `noun`, and lists the valid ids.
template <typename Entry>
const Entry& findById(const std::vector<Entry>& entries, std::string_view id, const char* noun, const char* field) {
    const std::string normalizedId = toLowerAscii(trimWhitespace(id));
    for (const auto& entry : entries) {
        if (entry.id == normalizedId)
            return entry;
    }
    throw Error(std::format("There is no {} '{}'. Choose from: {}.", noun, id, joinText(listIds(entries), ", ")),
                field);
}

} // namespace facefactor
