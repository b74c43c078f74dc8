#!python
"""pip installs this as `kernelscope` and `kernelscope-worker`. It becomes the package's program of that name,
without importing the package, which would import PyTorch."""

import importlib.util
import os
import signal
import sys

spec = importlib.util.find_spec("kernelscope")
if spec is None or spec.origin is None:
    sys.exit(f"kernelscope: {sys.executable} no longer has the package kernelscope")
package = os.path.dirname(spec.origin)
program = os.path.join(package, "bin", os.path.basename(os.path.realpath(__file__)))
if not os.path.exists(program):
    import runpy

    installation = runpy.run_path(os.path.join(package, "_installation.py"))
    print("kernelscope:", installation["why_no_workbench"](), file=sys.stderr)
    sys.exit(3)
# Python ignores these, and the program would inherit that.
for number in (signal.SIGPIPE, signal.SIGXFSZ):
    signal.signal(number, signal.SIG_DFL)
os.execv(program, [program, *sys.argv[1:]])
