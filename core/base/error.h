#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace facefactor {

/// An error with a user-facing message. `field` is the key of the parameter that caused it, or empty.
class Error : public std::runtime_error {
public:
    explicit Error(const std::string& message, std::string field = {})
        : std::runtime_error(message), field_(std::move(field)) {}

    [[nodiscard]] const std::string& getField() const { return field_; }

private:
    std::string field_;
};

/// Keys of the configuration fields that are not parameters of a method or classifier.
namespace field {
inline constexpr const char* dataset = "dataset";
inline constexpr const char* preprocess = "preprocess";
inline constexpr const char* augment = "augment";
inline constexpr const char* split = "split";
inline constexpr const char* noise = "noise";
inline constexpr const char* method = "method";
inline constexpr const char* classifier = "classifier";
inline constexpr const char* preset = "preset";
} // namespace field

} // namespace facefactor
