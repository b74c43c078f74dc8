#pragma once

#include "profiling/base/process.h"
#include "profiling/model/listing.h"

namespace ks::ui {

/// The command that opens a file at a line: $KERNELSCOPE_EDITOR, in which {file} and {line} are replaced; or
/// else $VISUAL or $EDITOR, if it is an editor with a window; or else the first such editor on PATH. Empty if
/// there is none.
Argv editorCommand(const SourceLine& place);

}  // namespace ks::ui
