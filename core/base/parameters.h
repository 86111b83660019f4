#pragma once

#include "core/base/text.h"

#include <limits>
#include <variant>

namespace facefactor {

/// Unparsed parameter values by key.
using Settings = std::map<std::string, std::string, std::less<>>;

inline constexpr const char* autoValue = "auto";
inline constexpr double unbounded = std::numeric_limits<double>::infinity();

enum class ParameterType { Integer, Real, Choice, Flag, Size, Text };

/// An inclusive range. For a Size, `maximum` limits the number of pixels.
struct Bounds {
    double minimum = 0;
    double maximum = unbounded;
};

/// The type-erased description of a parameter, for forms, help and validation. A `Parameter` converts to it.
struct ParameterSpec {
    std::string key;
    std::string label;
    std::string help;
    ParameterType type = ParameterType::Text;
    /// A default of "auto" means that the value is derived from the data.
    std::string defaultValue;
    Bounds bounds{};
    /// The values of a Choice, or suggestions for a Text.
    Strings choices{};
    /// Forms hide the field until the user expands the advanced section.
    bool isAdvanced = false;
    /// Forms show the field only while the value of parameter `visibleIfKey` contains `visibleIfValue`.
    std::string visibleIfKey{};
    std::string visibleIfValue{};

    /// The constraint as text, such as "a whole number from 1 to 4".
    [[nodiscard]] std::string describeConstraint() const;
    /// Returns the canonical spelling of `value`. Throws an Error that names the key, the value and the constraint.
    [[nodiscard]] std::string canonicalize(std::string_view value) const;
};

using ParameterSpecs = std::vector<ParameterSpec>;

ParameterSpecs operator+(ParameterSpecs first, const ParameterSpecs& second);

/// A number that is empty for "auto".
template <typename Number>
using Auto = std::optional<Number>;

template <typename T>
inline constexpr ParameterType parameterTypeOf = std::same_as<T, bool>        ? ParameterType::Flag
                                                 : std::integral<T>           ? ParameterType::Integer
                                                 : std::floating_point<T>     ? ParameterType::Real
                                                 : std::is_enum_v<T>          ? ParameterType::Choice
                                                 : std::same_as<T, ImageSize> ? ParameterType::Size
                                                                              : ParameterType::Text;
template <typename Number>
inline constexpr ParameterType parameterTypeOf<Auto<Number>> = parameterTypeOf<Number>;

/// The declaration of a parameter of type T, and the key by which `Parameters` returns its value. Its form field,
/// command-line option, help and validation are derived from it.
template <typename T>
struct Parameter {
    std::string_view key;
    std::string_view label{};
    std::string_view defaultValue{};
    /// The bounds; for an enum, the comma-separated names of its enumerators, in declaration order.
    std::conditional_t<std::is_enum_v<T>, std::string_view, Bounds> constraint{};
    std::string_view help{};
    bool isAdvanced = false;

    [[nodiscard]] constexpr Parameter asAdvanced() const { return {key, label, defaultValue, constraint, help, true}; }
    /// A copy with another default and, unless `helpOverride` is empty, another help text.
    [[nodiscard]] constexpr Parameter withDefault(std::string_view value, std::string_view helpOverride = {}) const {
        return {key, label, value, constraint, helpOverride.empty() ? help : helpOverride, isAdvanced};
    }

    operator ParameterSpec() const { // NOLINT(google-explicit-constructor): lists of specs mix all types
        ParameterSpec spec{std::string(key), std::string(label), std::string(help), parameterTypeOf<T>,
                           std::string(defaultValue)};
        spec.isAdvanced = isAdvanced;
        if constexpr (std::is_enum_v<T>)
            spec.choices = splitText(constraint, ',');
        else
            spec.bounds = constraint;
        return spec;
    }
};

/// The validated, parsed values of a list of parameters.
class Parameters {
public:
    Parameters() = default;
    /// Missing keys take their defaults. Throws an Error for an invalid value or an unknown key.
    Parameters(const ParameterSpecs& specs, const Settings& settings);

    template <typename T>
    T operator[](const Parameter<T>& parameter) const {
        const Value& value = getValue(parameter.key);
        if constexpr (std::is_enum_v<T>)
            return static_cast<T>(static_cast<int>(std::get<double>(value)));
        else if constexpr (std::is_arithmetic_v<T>)
            return static_cast<T>(std::get<double>(value));
        else if constexpr (requires(T optional) { optional.has_value(); })
            return value.index() == 0 ? T() : T(static_cast<T::value_type>(std::get<double>(value)));
        else
            return std::get<T>(value);
    }

    [[nodiscard]] bool contains(std::string_view key) const { return texts_.contains(key); }
    /// Every value in its canonical spelling.
    [[nodiscard]] const Settings& getSettings() const { return texts_; }

private:
    /// std::monostate stands for "auto". A flag and the index of a choice are stored as doubles.
    using Value = std::variant<std::monostate, double, ImageSize, std::string>;

    static Value parseValue(const ParameterSpec& spec, const std::string& canonical);
    [[nodiscard]] const Value& getValue(std::string_view key) const;

    Settings texts_;
    std::map<std::string, Value, std::less<>> values_;
};

} // namespace facefactor
