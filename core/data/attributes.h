#pragma once

#include "core/data/dataset.h"

namespace facefactor {

/// Built-in attributes, which every dataset has.
namespace attribute {
inline constexpr const char* person = "person";
/// StoredImage::getSideLight(), in bins of 20%.
inline constexpr const char* sideLight = "side-light";
} // namespace attribute

/// Ignores empty values, and does not overwrite existing attributes.
void addAttributes(Sample& sample, Attributes added);

/// The attributes that are not constant over the samples: custom ones first, then side-light and person.
Strings listAttributeNames(const Dataset& dataset);

/// Matches `name` case-insensitively and returns its stored spelling. Throws an Error for `field` that lists the
/// choices. "pose,glasses" gives their crossAttributes(), which the functions below accept.
std::string findAttribute(const Dataset& dataset, std::string_view name, const std::string& field);

/// The name of the attribute whose values are the combinations of those of `first` and `second`.
std::string crossAttributes(const std::string& first, const std::string& second);

/// `sample` indexes `dataset.samples`. Empty if that sample lacks the attribute.
std::string getAttribute(const Dataset& dataset, int sample, std::string_view name);

/// The distinct values: sorted numerically if all are numbers, otherwise in natural order.
Strings listAttributeValues(const Dataset& dataset, std::string_view name);

} // namespace facefactor
