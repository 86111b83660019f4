#pragma once

#include "core/data/edits.h"
#include "core/io/experiments/toml_table.h"

namespace facefactor {

/// Reads the [[dataset.edit]] tables of `dataset`. Each applies one edit to a list of images; later ones override.
Edits parseEditTables(TomlTable& dataset);

} // namespace facefactor
