"""Copies the shared libraries that the extension module needs beside it, with their licenses.

Each copy gets a soname of its own, so that it neither replaces nor is replaced by the TBB or OpenMP of another package.
"""

import argparse
import re
import shutil
import subprocess
from pathlib import Path

# Every Linux system has these. Only the bundled libraries use its libstdc++, and they were built by an older compiler.
SYSTEM_LIBRARIES = re.compile(r"(libc|libm|libdl|libpthread|librt|libgcc_s|libstdc\+\+)\.so")

GCC_NOTICE = """The extension module contains GCC's libstdc++, and libgomp is bundled with it.
Copyright Free Software Foundation, Inc. They are under the GNU General Public License, version 3 or later, with the
GCC Runtime Library Exception, version 3.1: https://www.gnu.org/licenses/gcc-exception-3.1.html
Their source is at https://ftp.gnu.org/gnu/gcc/
"""


def find_dependencies(module: Path) -> dict[str, Path]:
    """The path of each direct or indirect dependency that must be bundled, by soname."""
    listing = subprocess.run(["ldd", module], check=True, capture_output=True, text=True).stdout
    matches = re.findall(r"^\s*(lib\S+) => (.+?)(?: \(0x\w+\))?$", listing, re.MULTILINE)
    return {soname: Path(path) for soname, path in matches if not SYSTEM_LIBRARIES.match(soname)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patchelf")
    parser.add_argument("module", type=Path)
    parser.add_argument("licenses", type=Path, nargs="*")
    arguments = parser.parse_args()
    directory = arguments.module.parent / "lib"
    directory.mkdir()
    dependencies = find_dependencies(arguments.module)
    new_names = {soname: soname.replace(".so", "-facefactor.so", 1) for soname in dependencies}
    replacements = [word for old, new in new_names.items() for word in ("--replace-needed", old, new)]

    def run_patchelf(path: Path, *options: str) -> None:
        subprocess.run([arguments.patchelf, *options, path], check=True)

    def link_to_copies(path: Path, search_path: str) -> None:
        run_patchelf(path, *replacements)
        # Unlike RUNPATH, RPATH takes precedence over LD_LIBRARY_PATH.
        run_patchelf(path, "--force-rpath", "--set-rpath", search_path)

    for soname, source in dependencies.items():
        copy = shutil.copyfile(source, directory / new_names[soname])
        run_patchelf(copy, "--set-soname", copy.name)
        link_to_copies(copy, "$ORIGIN")
    link_to_copies(arguments.module, "$ORIGIN/lib")
    notices = [
        GCC_NOTICE,
        *(f"==== {'/'.join(path.parts[-3:])}\n{path.read_text('utf-8')}" for path in arguments.licenses),
    ]
    (directory / "LICENSES.txt").write_text("\n".join(notices), "utf-8")


if __name__ == "__main__":
    main()
