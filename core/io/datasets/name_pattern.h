#pragma once

#include "core/base/text.h"
#include "core/data/dataset.h"

#include <QRegularExpression>

namespace facefactor {

/// Finds the person in a file's name. `{person}` stands for the person, any other `{name}` for an attribute,
/// `#` for a number and `*` for any text.
/// A pattern with a slash describes the whole path below the dataset's root, any other the file's name alone.
/// `|` separates alternatives, of which the first that matches is used.
class NamePattern {
public:
    /// The first `rootLength` bytes of each path are ignored. Throws an Error if an alternative of `text` has no field,
    /// or has `{person}` twice.
    explicit NamePattern(std::string_view text, std::size_t rootLength = 0);

    [[nodiscard]] bool hasPersonField() const;
    [[nodiscard]] bool matchesPath(std::string_view path) const { return !extractFields(path).empty(); }

    /// Empty if the name does not match.
    [[nodiscard]] std::string extractPerson(std::string_view path) const;

    [[nodiscard]] Attributes extractAttributes(std::string_view path) const;

private:
    struct Alternative {
        /// The field name of each capture group.
        Strings fields;
        QRegularExpression expression;
        bool describesPath;
    };

    /// Empty if the name does not match.
    [[nodiscard]] Attributes extractFields(std::string_view path) const;

    std::vector<Alternative> alternatives_;
    std::size_t rootLength_;
};

struct PatternProposal {
    /// Empty if no pattern is likely.
    std::string best;
    /// Every pattern that yields several people, with `best` first.
    Strings choices;
};

/// Proposes patterns for file names, ignoring directories.
PatternProposal proposeFilePatterns(const Strings& paths, bool usesFirstGuessVersion);

/// The pattern that uses the whole file name as the person.
inline constexpr const char* wholeNamePattern = "{person}";

} // namespace facefactor
