"""Prints, as JSON, the packages that a Python hook imports, each with whether the requirements bring it.

Usage: python3 python_imports.py HOOKS_DIR HOOK <REQUIREMENTS. The hook is read, and never run.
"""

import ast
import json
import re
import sys
from importlib import metadata
from pathlib import Path


def project(requirement):
    """The name in a requirement such as "Py_YAML>=6", spelled as pip compares it."""
    return re.sub(r"[-_.]+", "-", re.match(r"\s*([\w.-]*)", requirement)[1]).lower()


def required_projects(text):
    """Those that the text lists, and the dependencies of those that are installed here."""
    pending = text.splitlines()
    found = set()
    while pending:
        name = project(pending.pop())
        if name.strip("-") and name not in found:
            found.add(name)
            try:
                pending += [each for each in metadata.requires(name) or [] if not re.search(r"\bextra\s*==", each)]
            except metadata.PackageNotFoundError:
                pass
    return found


def imports(node):
    """The modules that code cannot do without: not those whose ImportError it catches, nor those only for types."""
    if isinstance(node, ast.Import):
        yield from (alias.name.split(".")[0] for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.level == 0:
        yield node.module.split(".")[0]
    elif isinstance(node, ast.Try) and any(re.search("Import|ModuleNotFound", ast.dump(each)) for each in node.handlers):
        return
    elif not (isinstance(node, ast.If) and "TYPE_CHECKING" in ast.dump(node.test)):
        for child in ast.iter_child_nodes(node):
            yield from imports(child)


def outside_modules(folder, hook):
    """Follows the hook's imports through the folder's own modules."""
    pending, seen = [folder / hook], set(sys.stdlib_module_names)
    while pending:
        for module in sorted(set(imports(ast.parse(pending.pop().read_bytes()))) - seen):
            seen.add(module)
            own = [*folder.rglob(f"{module}.py"), *folder.rglob(f"{module}/**/*.py")]
            pending += own
            if not own:
                yield module


required = required_projects(sys.stdin.buffer.read().decode())
providers = metadata.packages_distributions()
modules = outside_modules(Path(sys.argv[1]), sys.argv[2])
print(json.dumps({name: any(project(each) in required for each in providers.get(name, [name])) for name in modules}))
