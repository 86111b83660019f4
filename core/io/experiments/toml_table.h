#pragma once

#include "core/base/parameters.h"

#include <toml++/toml.h>

namespace facefactor {

/// Throws an Error with the line number if `text` is not valid TOML.
toml::table parseToml(std::string_view text);

/// Reads typed values from a table, which must outlive it. An invalid value throws an Error with its line number.
class TomlTable {
public:
    explicit TomlTable(const toml::table& readTable) : table_(&readTable) {}

    /// Any scalar, formatted as on the command line.
    std::optional<std::string> readString(const char* key);
    std::optional<int> readInteger(const char* key, Bounds bounds);
    std::optional<double> readReal(const char* key, Bounds bounds);
    std::optional<ImageSize> readSize(const char* key);
    bool readBool(const char* key);
    /// A nested list becomes one comma-separated string.
    std::optional<Strings> readList(const char* key);
    /// Accepts a list or a comma-separated string.
    std::optional<Strings> readStepList(const char* key);
    /// A table of scalars; the keys of nested tables are joined with dots.
    Settings readSettings(const char* key);
    /// Empty if the key is missing.
    TomlTable readTable(const char* key);
    std::vector<TomlTable> readTables(const char* key);
    /// Accepts [key] or [[key]]. Returns at least one table, which is empty if the key is missing.
    std::vector<TomlTable> readOneOrMoreTables(const char* key);

    /// Throws for a key that has not been read, so that a mistyped key is never ignored.
    void rejectUnknownKeys() const;
    [[noreturn]] void throwError(const std::string& message) const;

private:
    const toml::node* findNode(const char* key);
    std::optional<std::string> readValidated(const char* key, ParameterType type, Bounds bounds);

    const toml::table* table_;
    Strings knownKeys_;
};

} // namespace facefactor
