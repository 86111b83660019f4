#include "core/io/experiments/toml_table.h"

#include "core/base/error.h"

#include <QRegularExpression>

#include <algorithm>
#include <format>

namespace facefactor {
namespace {

[[noreturn]] void throwAtNode(const toml::node& node, std::string_view message) {
    throw Error(std::format("Line {}: {}", node.source().begin.line, message));
}

std::string formatScalar(const toml::node& node, std::string_view key) {
    if (const auto* text = node.as_string())
        return text->get();
    if (const auto* integer = node.as_integer())
        return std::to_string(integer->get());
    if (const auto* real = node.as_floating_point())
        return toText(real->get());
    if (const auto* flag = node.as_boolean())
        return flag->get() ? "true" : "false";
    throwAtNode(node,
                std::format("'{}' takes one text, number or true/false. To try several values, add a [[sweep]].", key));
}

void flattenSettings(const toml::table& table, const std::string& prefix, Settings& settings) {
    for (const auto& [name, node] : table) {
        const std::string key = prefix + std::string(name.str());
        if (const auto* inner = node.as_table())
            flattenSettings(*inner, key + ".", settings);
        else if (!settings.emplace(key, formatScalar(node, key)).second)
            throwAtNode(node, std::format("'{}' is set twice.", key));
    }
}

/// toml++ limits the nesting of brackets but not of dotted keys, which can overflow its stack.
void rejectDeepKeys(std::string_view text) {
    static const QRegularExpression deepKey(R"((?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]++|\\.)*+"|'[^'\n]*+')[ \t]*+){16})");
    if (const auto match = deepKey.match(QString::fromLatin1(text.data(), std::ssize(text))); match.hasMatch())
        throw Error(std::format("Line {} has a key of more than 16 parts.",
                                1 + std::ranges::count(text.substr(0, match.capturedStart()), '\n')));
}

} // namespace

toml::table parseToml(std::string_view text) {
    rejectDeepKeys(text);
    try {
        return toml::parse(text);
    } catch (const toml::parse_error& error) {
        const std::string_view cause = error.description();
        const auto causeContains = [&](std::string_view part) { return cause.find(part) != std::string_view::npos; };
        const char* advice = causeContains("dotted") ? " Put quotes around a key with a dot, as in \"kernel.t\" = 1000."
                             : causeContains("utf-8") ? " Save the file as UTF-8."
                                                      : "";
        throw Error(std::format("Line {} is not valid TOML: {}.{}", error.source().begin.line, cause, advice));
    }
}

const toml::node* TomlTable::findNode(const char* key) {
    knownKeys_.emplace_back(key);
    return table_->get(key);
}

std::optional<std::string> TomlTable::readString(const char* key) {
    const auto* node = findNode(key);
    return node != nullptr ? std::optional(formatScalar(*node, key)) : std::nullopt;
}

std::optional<std::string> TomlTable::readValidated(const char* key, ParameterType type, Bounds bounds) {
    const auto value = readString(key);
    try {
        return value ? std::optional(ParameterSpec{key, "", "", type, "", bounds}.canonicalize(*value)) : std::nullopt;
    } catch (const Error& error) {
        throwAtNode(*table_->get(key), error.what());
    }
}

std::optional<int> TomlTable::readInteger(const char* key, Bounds bounds) {
    const auto number = parseNumber(readValidated(key, ParameterType::Integer, bounds).value_or(""));
    return number ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

std::optional<double> TomlTable::readReal(const char* key, Bounds bounds) {
    return parseNumber(readValidated(key, ParameterType::Real, bounds).value_or(""));
}

std::optional<ImageSize> TomlTable::readSize(const char* key) {
    return parseSize(readValidated(key, ParameterType::Size, {0, 1e8}).value_or(""));
}

bool TomlTable::readBool(const char* key) {
    return readValidated(key, ParameterType::Flag, {}) == "true";
}

std::optional<Strings> TomlTable::readList(const char* key) {
    const auto* node = findNode(key);
    if (node == nullptr)
        return std::nullopt;
    if (!node->is_array())
        throwAtNode(*node, std::format("'{}' takes a list in square brackets.", key));
    Strings items;
    for (const auto& item : *node->as_array()) {
        Strings parts;
        if (const auto* inner = item.as_array()) {
            for (const auto& part : *inner)
                parts.push_back(formatScalar(part, key));
        }
        items.push_back(item.is_array() ? joinText(parts, ",") : formatScalar(item, key));
    }
    return items;
}

std::optional<Strings> TomlTable::readStepList(const char* key) {
    const auto* node = table_->get(key);
    return node != nullptr && node->is_string() ? splitText(readString(key).value_or(""), ',') : readList(key);
}

Settings TomlTable::readSettings(const char* key) {
    Settings found;
    flattenSettings(*readTable(key).table_, "", found);
    return found;
}

TomlTable TomlTable::readTable(const char* key) {
    static const toml::table none;
    const auto* node = findNode(key);
    if (node != nullptr && !node->is_table())
        throwAtNode(*node, std::format("'{0}' must be a table, as in {0} = {{ key = value }}.", key));
    return TomlTable(node != nullptr ? *node->as_table() : none);
}

std::vector<TomlTable> TomlTable::readTables(const char* key) {
    const auto* node = findNode(key);
    std::vector<TomlTable> found;
    if (node == nullptr)
        return found;
    if (!node->is_array_of_tables())
        throwAtNode(*node, std::format("Begin each {0} with a line [[{0}]], in double brackets.", key));
    for (const auto& item : *node->as_array())
        found.emplace_back(*item.as_table());
    return found;
}

std::vector<TomlTable> TomlTable::readOneOrMoreTables(const char* key) {
    const auto* node = table_->get(key);
    return node != nullptr && node->is_array_of_tables() ? readTables(key) : std::vector{readTable(key)};
}

void TomlTable::rejectUnknownKeys() const {
    for (const auto& [key, node] : *table_) {
        if (std::ranges::count(knownKeys_, key.str()) == 0)
            throwAtNode(
                node, std::format("There is no key '{}' here. Valid keys: {}.", key.str(), joinText(knownKeys_, ", ")));
    }
}

void TomlTable::throwError(const std::string& message) const {
    throwAtNode(*table_, message);
}

} // namespace facefactor
