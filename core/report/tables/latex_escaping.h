#pragma once

#include <string>
#include <string_view>

namespace facefactor {

/// Escapes UTF-8 `text` as ASCII that pdfLaTeX typesets without any package.
std::string escapeLatex(std::string_view text);

/// Must precede the output of escapeLatex(). pdfLaTeX has no font for most scripts, so it prints their code points.
inline constexpr const char* latexDefinitions =
    "\\providecommand{\\unicodeletter}[1]{\\ifdefined\\Umathchar\\char\\string\"#1 \\else{[U+#1]}\\fi}\n";

} // namespace facefactor
