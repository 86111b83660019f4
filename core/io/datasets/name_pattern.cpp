#include "core/io/datasets/name_pattern.h"

#include "core/base/cancellation.h"
#include "core/base/error.h"
#include "core/io/datasets/file_names.h"
#include "core/io/files/qt_text.h"
#include "core/io/images/image_formats.h"

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <ranges>
#include <set>

namespace facefactor {
namespace {

std::string_view stripImageExtension(std::string_view name) {
    return hasImageExtension(name) ? name.substr(0, name.rfind('.')) : name;
}

/// Matches the default file names of cameras and scripts, and dates.
bool isCameraName(const std::string& name) {
    static const QRegularExpression expression(
        R"(^(img|image|dsc[fn]?|pxl|photo|pic|picture|frame|screenshot|whatsapp image)?[ _-]*)"
        R"(((19|20)\d\d[_-]?[01]\d[_-]?[0-3]\d.*)?$)",
        QRegularExpression::CaseInsensitiveOption);
    return expression.match(toQString(name)).hasMatch();
}

/// Two or more letters, and no digit.
bool isPersonalName(const std::string& name) {
    static const QRegularExpression expression(R"(^\p{L}[\p{L}\p{M}'’ ,._-]*[\p{L}\p{M}.]$)");
    return expression.match(toQString(name)).hasMatch() && !isCameraName(name);
}

struct PatternInferenceOptions {
    /// A pattern must match at least this fraction of the file names.
    double minMatchFraction = 0.8;
    /// Above this ratio of people to matched files, a pattern is treated as giving one image per person.
    double maxPeoplePerImage = 0.8;
    /// A pattern splits full names if at least this fraction of its remainders look like surnames.
    double minSurnameFraction = 0.8;
};
constexpr PatternInferenceOptions patternOptions;

enum class PatternFit { NumberedPeople, People, OneImageEach, Uncertain, NoMatch };

/// The result of matching a pattern against a list of file names.
struct PatternMatches {
    std::map<std::string, int> imageCounts;
    /// The names without the person and the extension.
    std::multiset<std::string> remainders;
    double matchCount = 0;

    PatternMatches(std::string_view text, const Strings& paths) {
        const NamePattern pattern(text);
        for (const auto& path : paths) {
            const std::string person = pattern.extractPerson(path);
            if (person.empty())
                continue;
            ++matchCount;
            ++imageCounts[person];
            std::string remainder(stripImageExtension(getFileName(path)));
            if (const auto index = remainder.find(person); index != std::string::npos)
                remainders.insert(remainder.erase(index, person.size()));
        }
    }

    [[nodiscard]] bool hasPersonalNames() const {
        return 5 * std::ranges::count_if(imageCounts | std::views::keys, isPersonalName) >= 4 * std::ssize(imageCounts);
    }

    /// Whether the remainders are surnames, as in "Ada_Moor" and "Ada_Stone". Conditions, as in "Ada_sad", recur from
    /// person to person, or leave each person several images.
    [[nodiscard]] bool splitsPersonalNames() const {
        static const QRegularExpression wordsAndNumber(R"(^(\D+?)[ _.(-]*\d*\)?$)");
        std::set<std::string> surnames;
        double nameCount = 0;
        for (const std::string& remainder : remainders) {
            const QString words = wordsAndNumber.match(toQString(remainder))
                                      .captured(1)
                                      .replace(u'_', u' ')
                                      .replace(u'-', u' ')
                                      .replace(u'.', u' ');
            if (const std::string surname = normalizePersonName(words); isPersonalName(surname)) {
                ++nameCount;
                surnames.insert(surname);
            }
        }
        const auto surnameCount = static_cast<double>(surnames.size());
        const auto personCount = static_cast<double>(imageCounts.size());
        const auto singletonCount = static_cast<double>(std::ranges::count(imageCounts | std::views::values, 1));
        const bool areConditions = 2 * surnameCount <= matchCount ||
                                   (singletonCount == 0 && surnameCount < nameCount) ||
                                   (matchCount >= 3 * personCount && 2 * singletonCount < personCount);
        return hasPersonalNames() && nameCount >= patternOptions.minSurnameFraction * matchCount && !areConditions;
    }
};

PatternFit evaluatePattern(std::string_view text, const Strings& paths, bool usesFirstGuessVersion) {
    const PatternMatches matches(text, paths);
    const auto people = matches.imageCounts | std::views::keys;
    if (people.size() < 2 || matches.matchCount < patternOptions.minMatchFraction * static_cast<double>(paths.size()))
        return PatternFit::NoMatch;
    if (std::ranges::all_of(people, isCameraName) || (!usesFirstGuessVersion && matches.splitsPersonalNames()))
        return PatternFit::Uncertain;
    if (static_cast<double>(people.size()) > patternOptions.maxPeoplePerImage * matches.matchCount) {
        const std::set remainders(matches.remainders.begin(), matches.remainders.end());
        const bool shareRemainders =
            !remainders.contains("") && 2 * static_cast<double>(remainders.size()) <= matches.matchCount;
        const bool areWholeNames =
            !usesFirstGuessVersion && text.ends_with(wholeNamePattern) && matches.hasPersonalNames();
        return (shareRemainders || areWholeNames) && text.starts_with("{person}") ? PatternFit::OneImageEach
                                                                                  : PatternFit::Uncertain;
    }
    // In "s01_happy_1" the first word is the person; in "First_Last_1" it is only a part.
    const auto isNumberedWord = [](const std::string& person) {
        return person.back() >= '0' && person.back() <= '9' && person.find_first_of("_-. ") == std::string::npos;
    };
    const bool isNumbered = text.starts_with("{person}") && std::ranges::all_of(people, isNumberedWord);
    return isNumbered ? PatternFit::NumberedPeople : PatternFit::People;
}

/// A person's first file often has no number, as in "Ada", "Ada_1". Appends an alternative that matches such files.
std::string addUnnumberedAlternative(const std::string& text, const Strings& paths) {
    if (!text.starts_with("{person}") || !text.contains('#'))
        return text;
    const PatternMatches numbered(text, paths);
    if (numbered.imageCounts.empty() || numbered.matchCount == static_cast<double>(paths.size()))
        return text;
    std::string extended = text + "|" + wholeNamePattern;
    const PatternMatches all(extended, paths);
    const bool extendsPerson = std::ranges::any_of(
        numbered.imageCounts, [&](const auto& entry) { return all.imageCounts.at(entry.first) > entry.second; });
    const bool addsPeople = numbered.matchCount < patternOptions.minMatchFraction * all.matchCount &&
                            std::ranges::all_of(all.imageCounts | std::views::keys, isPersonalName);
    return extendsPerson || addsPeople ? extended : text;
}

/// UTKFace and its derivatives: age, sex, ethnic group and a timestamp.
bool isDemographicName(const std::string& path) {
    static const QRegularExpression expression(R"(^\d{1,3}_[01]_\d_(19|20)\d{8,})");
    return expression.match(toQString(getFileName(path))).hasMatch();
}

} // namespace

NamePattern::NamePattern(std::string_view text, std::size_t rootLength) : rootLength_(rootLength) {
    static const QRegularExpression field(R"(\{([^\W\d][\w -]*)\})", QRegularExpression::UseUnicodePropertiesOption);
    // A bar without {person} on both sides is an ordinary character.
    QStringList patterns = toQString(trimWhitespace(text)).split(u'|');
    if (std::ranges::count_if(patterns, [](const QString& part) {
            return part.contains("{person}", Qt::CaseInsensitive);
        }) < patterns.size())
        patterns = QStringList{patterns.join(u'|')};
    for (const QString& pattern : std::as_const(patterns)) {
        Strings fields;
        for (const QRegularExpressionMatch& match : field.globalMatch(pattern))
            fields.push_back(match.captured(1).toLower().toStdString());
        if (fields.empty() || std::ranges::count(fields, "person") > 1)
            throw Error(
                std::format("The name pattern '{}' must have {{person}} once, as in '{{person}}_#', or attributes "
                            "alone, as in '{{age}}_*'. Write # for a number and * for any text.",
                            text),
                field::dataset);
        QStringList sides = pattern.trimmed().split(field);
        for (QString& side : sides)
            side = QRegularExpression::escape(side).replace("\\*", ".*?").replace("\\#", "[0-9]+");
        alternatives_.push_back({std::move(fields),
                                 QRegularExpression(QRegularExpression::anchoredPattern(sides.join("([^/]+?)")),
                                                    QRegularExpression::CaseInsensitiveOption |
                                                        QRegularExpression::DotMatchesEverythingOption),
                                 pattern.contains(u'/')});
    }
}

bool NamePattern::hasPersonField() const {
    return std::ranges::contains(alternatives_.front().fields, "person");
}

Attributes NamePattern::extractFields(std::string_view path) const {
    for (const auto& [fields, expression, describesPath] : alternatives_) {
        const std::string_view name = describesPath ? path.substr(rootLength_) : getFileName(path);
        auto match = expression.match(toQString(stripImageExtension(name)));
        if (!match.hasMatch())
            match = expression.match(toQString(name));
        if (!match.hasMatch())
            continue;
        Attributes values;
        for (int group = 0; group < std::ssize(fields); ++group)
            values[fields[group]] = match.captured(group + 1).toStdString();
        return values;
    }
    return {};
}

std::string NamePattern::extractPerson(std::string_view path) const {
    return normalizePersonName(toQString(extractFields(path)["person"]));
}

Attributes NamePattern::extractAttributes(std::string_view path) const {
    Attributes attributes = extractFields(path);
    attributes.erase("person");
    return attributes;
}

PatternProposal proposeFilePatterns(const Strings& paths, bool usesFirstGuessVersion) {
    static constexpr std::array candidates{"{person}__*",  "{person}_#",   "{person}-#", "{person} (#)", "{person} #",
                                           "{person}.*",   "{person}_*",   "{person}-*", "{person} *",   "*.{person}.*",
                                           "*_{person}_*", "*-{person}-*", "{person}#",  "#_{person}",   "{person}"};
    // Evenly spaced runs of consecutive paths reveal repeated names at a bounded cost.
    constexpr std::size_t runLength = 100;
    constexpr std::size_t runCount = 20;
    const std::size_t stride = std::max(runLength, paths.size() / runCount);
    Strings subsample;
    for (std::size_t i = 0; i < paths.size(); ++i) {
        if (i % stride < runLength)
            subsample.push_back(paths[i]);
    }

    std::vector<std::pair<PatternFit, std::string>> isCompatible;
    for (const char* candidate : candidates) {
        throwIfCanceled();
        std::string text = usesFirstGuessVersion ? candidate : addUnnumberedAlternative(candidate, subsample);
        if (const PatternFit fit = evaluatePattern(text, subsample, usesFirstGuessVersion); fit != PatternFit::NoMatch)
            isCompatible.emplace_back(fit, std::move(text));
    }
    std::ranges::stable_sort(isCompatible, {}, [](const auto& fit) { return fit.first; });
    if (!usesFirstGuessVersion && 5 * std::ranges::count_if(subsample, isDemographicName) >= 4 * std::ssize(subsample))
        isCompatible.emplace(isCompatible.begin(), PatternFit::People, "{age}_{sex}_{group}_*");
    PatternProposal proposal;
    for (const auto& [fit, candidate] : isCompatible)
        proposal.choices.emplace_back(candidate);
    if (!isCompatible.empty() && isCompatible.front().first != PatternFit::Uncertain)
        proposal.best = proposal.choices.front();
    return proposal;
}

} // namespace facefactor
