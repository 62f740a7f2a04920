"""Run one recipe.

Earmark reads its models from its own package. So a recipe runs in a new process, on a copy of the package
that holds only the models that it declares: it cannot read an old model, or one that the manifest omits.
"""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from earmark.system.writing import atomic_write
from recipes import manifest
from recipes.catalogue import PACKAGE, RECIPES, Recipe


def build(recipe: Recipe, data: Path, work: Path, folder: Path, settings: Mapping[str, object]) -> None:
    """Replace the model in `folder`, from the others there. If the recipe fails, the folder is unchanged."""
    work.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="package-", dir=work) as name:
        stage = Path(name).absolute()
        _copy_package(recipe, folder, stage / "earmark")
        model = stage / Path(recipe.file).name
        paths = [stage, Path(__file__).parent.parent, *filter(None, [os.environ.get("PYTHONPATH")])]
        # Cached words do not say which voice activity detector they were heard with.
        cache = work.absolute() / f"cache-{manifest.digest(folder / RECIPES['vad'].file)}"
        subprocess.run(
            [sys.executable, "-P", "-m", __name__, recipe.module, data, work, model, json.dumps(settings)],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths)), "EARMARK_CACHE": str(cache)},
            check=True,
        )
        with atomic_write(folder / recipe.file) as file:
            file.write(model.read_bytes())
    manifest.record(recipe, folder, settings)


def _copy_package(recipe: Recipe, folder: Path, copy: Path) -> None:
    models = [Path(other.file).name for other in RECIPES.values()]
    shutil.copytree(PACKAGE, copy, ignore=shutil.ignore_patterns(*models))
    for name in recipe.needs:
        shutil.copyfile(folder / RECIPES[name].file, copy / "data" / RECIPES[name].file)


if __name__ == "__main__":
    module, *places, given = sys.argv[1:]
    import_module(module).fit(*map(Path, places), **json.loads(given))
