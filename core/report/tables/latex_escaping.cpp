#include "core/report/tables/latex_escaping.h"

#include "core/base/escaping.h"
#include "core/io/files/qt_text.h"

#include <format>
#include <map>

namespace facefactor {
namespace {

const std::map<char32_t, std::string>& getLatexCommands() {
    static const auto all = [] {
        // A row that starts with [ or * would be read as an option of the \\ before it.
        std::map<char32_t, std::string> commands{{'[', "{[}"}, {'*', "{*}"}, {U'–', "--"}, {U'—', "---"},   {U'‘', "`"},
                                                 {U'’', "'"},  {U'“', "``"}, {U'”', "''"}, {U'\u00A0', "~"}};
        const auto addCommands = [&](std::u32string_view characters, std::string_view names, const char* before,
                                     const char* after) {
            for (std::size_t i = 0; const std::string& name : splitText(names, ' '))
                commands[characters.at(i++)] = before + name + after;
        };
        addCommands(U"&%$#_{}", "& % $ # _ { }", "\\", "");
        addCommands(
            U"~^\\<>|ßæÆœŒøØłŁı…§",
            "textasciitilde textasciicircum textbackslash textless textgreater textbar ss ae AE oe OE o O l L i dots S",
            "\\", "{}");
        addCommands(
            U"αβγδεζηθικλμµνξπρςστυφχψωϵϕ",
            "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu mu nu xi pi rho varsigma sigma tau "
            "upsilon varphi chi psi omega epsilon phi",
            "$\\", "$");
        addCommands(U"ΓΔΘΛΞΠΣΥΦΨΩ±×·≤≥≠≈∞→←ℓ‖",
                    "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega pm times cdot leq geq neq approx infty "
                    "rightarrow leftarrow ell |",
                    "$\\", "$");
        addCommands(U"ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "A B E Z H I K M N O P T X", "", "");
        addCommands(U"ο−°¹²³₀₁₂₃", "o - ^\\circ ^1 ^2 ^3 _0 _1 _2 _3", "$", "$");
        return commands;
    }();
    return all;
}

std::string escapeLatexCharacter(char32_t character) {
    if (const auto found = getLatexCommands().find(character); found != getLatexCommands().end())
        return found->second;
    if (character < 0x7F)
        return {static_cast<char>(character)};
    constexpr std::u16string_view marks =
        u"\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030A\u030B\u030C\u0323\u0327";
    constexpr std::string_view accents = "`'^~=u.\"rHvdc";
    const QString parts = QChar::decompositionTag(character) == QChar::Canonical ? QChar::decomposition(character) : "";
    if (const auto mark = parts.size() == 2 ? marks.find(parts[1].unicode()) : std::string_view::npos;
        mark < marks.size()) {
        // Accent commands cannot apply to math mode or to a code-point placeholder.
        if (const std::string base = escapeLatexCharacter(parts[0].unicode());
            !base.contains('$') && !base.contains("unicode"))
            return std::format("\\{}{{{}}}", accents[mark], base);
    }
    return std::format("\\unicodeletter{{{:04X}}}", static_cast<std::uint32_t>(character));
}

} // namespace

std::string escapeLatex(std::string_view text) {
    std::string result;
    for (const char32_t character : toQString(toSingleLine(text)).normalized(QString::NormalizationForm_C).toUcs4())
        result += escapeLatexCharacter(character);
    return result;
}

} // namespace facefactor
